// These work on the tokens of valid JSON, since parsing and writing it again would reorder keys and round numbers.

const TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"|[\w+.-]+|\S/g;

const tokensOf = (json: string): string[] => json.match(TOKENS) ?? [];

/** Without white space and needless escapes, so that two texts are equal if only their formatting differs. */
export const compactJson = (json: string): string =>
  tokensOf(json)
    .map((token) => (token.includes("\\") ? JSON.stringify(JSON.parse(token)) : token))
    .join("");

/** In the layout of `JSON.stringify(value, null, 2)`. */
export function indentJson(json: string): string {
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(depth)}`;
  return tokensOf(json)
    .map((token, n, tokens) => {
      if (opens(token)) return closes(tokens[n + 1]) ? token : (depth++, token + newLine());
      if (closes(token)) return opens(tokens[n - 1]) ? token : (depth--, newLine() + token);
      return token === "," ? `,${newLine()}` : token === ":" ? ": " : token;
    })
    .join("");
}

const opens = (token: string | undefined) => token === "{" || token === "[";
const closes = (token: string | undefined) => token === "}" || token === "]";
