CREATE TABLE kafka_offsets (
  cluster_id text NOT NULL,
  group_id text NOT NULL,
  topic_id text NOT NULL,
  partition integer NOT NULL,
  topic text NOT NULL,
  next_offset bigint NOT NULL,
  PRIMARY KEY (cluster_id, group_id, topic_id, partition)
);
