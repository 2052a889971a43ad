// app/hooks/route.js
import { VerificationError, verify } from "hookhaul/sdk";
import pg from "pg";

const db = new pg.Pool({ connectionString: process.env.DATABASE_URL }).on("error", console.error);

export async function POST(request) {
  try {
    const body = await request.text();
    const { id, text } = await verify({ body, headers: request.headers, secret: process.env.WEBHOOK_SECRET });
    await db.query("INSERT INTO inbox (id, body) VALUES ($1, $2) ON CONFLICT (id) DO NOTHING", [id, text]);
    return new Response(null, { status: 204 });
  } catch (error) {
    if (!(error instanceof VerificationError)) throw error;
    return new Response(error.message, { status: 401 });
  }
}
