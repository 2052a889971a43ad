import { z } from "zod";
import { TRANSFORMATION_LIMITS } from "@/lib/contract/transformation";
import { text } from "./primitives";

const excerpt = (length: number) =>
  `$text := $string(data, true);
  $text := $length($text) > ${length} ? $substring($text, 0, ${length}) & "…" : $text;`;

/** Each preset puts the data where the service shows it literally, so that a payload cannot mention people or add links. */
export const TRANSFORMATION_PRESETS = {
  slack: `(
  ${excerpt(2900)}
  {
    "text": type,
    "blocks": [
      { "type": "header", "text": { "type": "plain_text", "text": $substring(type, 0, 150) } },
      { "type": "rich_text", "elements": [
        { "type": "rich_text_preformatted", "elements": [{ "type": "text", "text": $text ? $text : " " }] }
      ] }
    ]
  }
)`,
  discord: `(
  ${excerpt(1900)}
  {
    "embeds": [{
      "title": type,
      "description": "\`\`\`json\\n" & $replace($text, "\`", "'") & "\\n\`\`\`",
      "timestamp": timestamp,
      "footer": { "text": id }
    }],
    "allowed_mentions": { "parse": [] }
  }
)`,
  teams: `(
  ${excerpt(4000)}
  {
    "type": "message",
    "attachments": [{
      "contentType": "application/vnd.microsoft.card.adaptive",
      "content": {
        "type": "AdaptiveCard",
        "version": "1.4",
        "body": [
          { "type": "RichTextBlock", "inlines": [{ "type": "TextRun", "text": type, "weight": "Bolder" }] },
          { "type": "RichTextBlock", "inlines": [{ "type": "TextRun", "text": $text, "fontType": "Monospace" }] }
        ]
      }
    }]
  }
)`,
};

export type TransformationPreset = keyof typeof TRANSFORMATION_PRESETS;

const expression = text(TRANSFORMATION_LIMITS.expressionLength).regex(/\S/, "Give an expression.");

const preset = z
  .strictObject({ preset: z.enum(Object.keys(TRANSFORMATION_PRESETS) as TransformationPreset[]) })
  .transform(({ preset }) => TRANSFORMATION_PRESETS[preset]);

const CHOICES = 'Give a JSONata expression, or {"preset": "slack"} with "slack", "discord" or "teams".';

export const expressionOrPreset = z.union([expression, preset], { error: CHOICES }).meta({
  description: "A JSONata expression, or a preset, which stands for its expression.",
  example: '{"text": type}',
});

export const transformation = z
  .union([expression, z.literal(false)])
  .nullable()
  .describe("A JSONata expression that reshapes the body before it is signed.");

export const transformationPatch = z
  .union([expression, preset, z.literal(false)], { error: CHOICES })
  .meta({ description: "A JSONata expression, a preset, or `false` for none.", example: '{"text": type}' });
