import { expect, test } from "vitest";
import { redisPorts } from "@/lib/platform/queues/redis-url";
import { parseEnvironment } from "@/lib/platform/config/settings";

test.each([
  ["redis+sentinel://:hunter2@a:26379", "master's name"],
  ["redis+sentinel://:hunter2@a:1,b:2/hooks", "?node="],
  ["redis+sentinel://:hunter2@a,b/hooks", "node=host:port"],
  ["redis+sentinel://:hunter2@a/hooks?nodes=b", "only node and sentinel_password"],
  ["redis+cluster://:hunter2@a/2", "only one database"],
  ["redis+cluster://:hunter2@a?node=b:port", "node=host:port"],
  ["redis://:hunter2%@a", "%25"],
  ["redis+ring://:hunter2@a", "redis+cluster://"],
])("%s is rejected with a hint, and without its password", (REDIS_URL, hint) => {
  expect(() => parseEnvironment({ REDIS_URL })).toThrow(hint);
  expect(() => parseEnvironment({ REDIS_URL })).not.toThrow("hunter2");
});

test.each([
  ["rediss://a", [6379]],
  ["redis+cluster://a:7000?node=[::1]:7001&node=c", [7000, 7001, 6379]],
  ["rediss+sentinel://a/hooks?node=b:5000", [26379, 5000, 6379]],
])("the ports that %s blocks for endpoints", (url, ports) => {
  expect(redisPorts(url)).toEqual(ports);
});
