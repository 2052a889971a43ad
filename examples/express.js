import express from "express";
import { VerificationError, verify } from "hookhaul/sdk";
import pg from "pg";

const db = new pg.Pool({ connectionString: process.env.DATABASE_URL }).on("error", console.error);
const app = express();

// Before express.json(), which would parse the body away.
app.post("/hooks", express.raw({ type: "*/*", limit: "5mb" }), async (request, response) => {
  try {
    const { body, headers } = request;
    const { id, text } = await verify({ body, headers, secret: process.env.WEBHOOK_SECRET });
    await db.query("INSERT INTO inbox (id, body) VALUES ($1, $2) ON CONFLICT (id) DO NOTHING", [id, text]);
    response.sendStatus(204);
  } catch (error) {
    if (!(error instanceof VerificationError)) throw error;
    response.status(401).type("text").send(error.message);
  }
});

app.use(express.json());
app.listen(process.env.PORT ?? 4000, "127.0.0.1");
