-- Brackets in a filter's field used to be part of a key, and are now syntax. To keep each stored filter's meaning,
-- this quotes such keys: data.user[name] becomes data["user[name]"]. So does a key that is empty or is "*".
-- Filters are rewritten token by token, because jsonb would reorder their keys and refuse some of their strings.
DO $$
DECLARE
  subscription record;
  token text;
  decoded text;
  rewritten text;
  last_key text;
  -- The key under which each open object or array lies.
  parents text[];
  is_key boolean;
  is_field boolean;
  field text;
  step text;
BEGIN
  FOR subscription IN SELECT id, filter FROM subscriptions WHERE filter IS NOT NULL LOOP
    rewritten := '';
    parents := '{}';
    last_key := 'all';
    FOR token, is_key IN
      SELECT match[1] || coalesce(match[2], ''), match[2] IS NOT NULL
      FROM regexp_matches(subscription.filter, '("(?:[^"\\]|\\.)*"|[][{}]|[^][{}"]+)(\s*:)?', 'g') AS match
    LOOP
      IF token IN ('{', '[') THEN
        parents := parents || last_key;
      ELSIF token IN ('}', ']') THEN
        last_key := parents[cardinality(parents)];
        parents := trim_array(parents, 1);
      -- Anywhere else, a string belongs to the value that a field is compared with.
      ELSIF starts_with(token, '"') AND parents <@ '{all,any,not}' THEN
        field := substring(token FROM '^"(.*)"');
        BEGIN
          decoded := ('"' || field || '"')::json #>> '{}';
          field := substring(to_json(decoded)::text FROM '^"(.*)"');
        EXCEPTION WHEN data_exception THEN
          -- Postgres cannot decode U+0000 or half of a surrogate pair, so the escapes stay as they are.
          NULL;
        END;
        is_field := is_key OR last_key = 'field';
        IF is_key THEN
          last_key := field;
        END IF;
        IF is_field AND field ~ '[][]|\.\*?(\.|$)' THEN
          token := '"' || split_part(field, '.', 1);
          FOREACH step IN ARRAY (string_to_array(field, '.'))[2:] LOOP
            token := token || CASE
              WHEN step ~ '[][]|^\*?$' THEN '[\"' || replace(replace(step, '\', '\\'), '"', '\"') || '\"]'
              ELSE '.' || step
            END;
          END LOOP;
          token := token || CASE WHEN is_key THEN '":' ELSE '"' END;
        END IF;
      END IF;
      rewritten := rewritten || token;
    END LOOP;
    UPDATE subscriptions SET filter = rewritten WHERE id = subscription.id AND filter <> rewritten;
  END LOOP;
END $$;
