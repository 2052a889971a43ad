import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Apache's own client, driven by one line of JSON for each request. It answers each with one line. */
public class KafkaClient {
  static final ObjectMapper JSON = new ObjectMapper();
  static final Map<String, Producer<byte[], byte[]>> producers = new HashMap<>();
  static final Set<String> openTransactions = new HashSet<>();
  static String broker;
  static Admin admin;

  public static void main(String[] args) throws Exception {
    broker = args[0];
    admin = Admin.create(Map.of("bootstrap.servers", broker));
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var output = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    for (String line; (line = input.readLine()) != null; ) {
      Map<String, Object> answer = new HashMap<>();
      try {
        answer.put("result", run(JSON.readTree(line)));
      } catch (Exception error) {
        answer.put("error", error.toString());
      }
      output.println(JSON.writeValueAsString(answer));
    }
    System.exit(0);
  }

  static Object run(JsonNode request) throws Exception {
    String topic = request.path("topic").asText();
    String group = request.path("group").asText();
    int partitions = request.path("partitions").asInt();
    switch (request.get("action").asText()) {
      case "createTopic":
        return admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get();
      case "deleteTopic":
        // A producer remembers its sequence numbers by the topic's name.
        for (var producer : producers.values()) producer.close();
        producers.clear();
        return admin.deleteTopics(List.of(topic)).all().get();
      case "addPartitions":
        return admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all().get();
      case "deleteRecords":
        var before = RecordsToDelete.beforeOffset(request.get("before").asLong());
        return admin.deleteRecords(Map.of(new TopicPartition(topic, 0), before)).all().get();
      case "deleteGroup":
        return admin.deleteConsumerGroups(List.of(group)).all().get();
      case "setGroupOffset":
        var offset = new OffsetAndMetadata(request.get("offset").asLong());
        return admin.alterConsumerGroupOffsets(group, Map.of(new TopicPartition(topic, 0), offset)).all().get();
      case "groupOffsets":
        Map<String, Long> offsets = new HashMap<>();
        admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get()
            .forEach((partition, committed) -> offsets.put(partition.toString(), committed.offset()));
        return offsets;
      case "partitionsByMember":
        return admin.describeConsumerGroups(List.of(group)).all().get().get(group).members().stream()
            .map(member -> member.assignment().topicPartitions().size()).toList();
      case "send":
        send(topic, request);
        return null;
      default:
        throw new IllegalArgumentException("Unknown action.");
    }
  }

  static void send(String topic, JsonNode request) throws Exception {
    String transaction = request.path("transaction").asText("");
    String compression = request.path("compression").asText("none");
    String name = transaction.isEmpty() ? compression : "transactions-" + topic;
    var producer = producers.computeIfAbsent(name, key -> createProducer(compression, transaction.isEmpty() ? null : key));
    if (!transaction.isEmpty() && openTransactions.add(name)) producer.beginTransaction();

    List<Future<RecordMetadata>> sent = new ArrayList<>();
    for (JsonNode fields : request.get("records")) {
      Integer partition = fields.has("partition") ? fields.get("partition").asInt() : null;
      var record = new ProducerRecord<>(topic, partition, bytes(fields.path("key")), bytes(fields.path("value")));
      fields.path("headers").properties().forEach(header -> record.headers().add(header.getKey(), bytes(header.getValue())));
      sent.add(producer.send(record));
    }
    producer.flush();
    for (var each : sent) each.get();

    if (transaction.equals("commit")) producer.commitTransaction();
    if (transaction.equals("abort")) producer.abortTransaction();
    if (!transaction.equals("open")) openTransactions.remove(name);
  }

  static Producer<byte[], byte[]> createProducer(String compression, String transactionalId) {
    Map<String, Object> config = new HashMap<>(Map.of(
        "bootstrap.servers", broker, "compression.type", compression, "batch.size", 262144, "max.request.size", 8388608));
    if (transactionalId != null) config.put("transactional.id", transactionalId);
    var producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    if (transactionalId != null) producer.initTransactions();
    return producer;
  }

  /** Text, `{"hex": ...}` for other bytes, or null. */
  static byte[] bytes(JsonNode value) {
    if (value.isObject()) return HexFormat.of().parseHex(value.get("hex").asText());
    return value.isTextual() ? value.asText().getBytes(StandardCharsets.UTF_8) : null;
  }
}
