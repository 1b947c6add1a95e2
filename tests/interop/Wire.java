import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.protocol.types.BoundField;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.protocol.types.TaggedFields;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.utils.Utils;

/**
 * Lends Kafka's own message classes to the Python tests.
 *
 * <p>Each line of input has an "api", a "version", a "correlationId", and either a "request" to
 * encode or the "bytes" of a response to decode. Each line of output has a "result" or a "failure".
 *
 * <p>Fields have the names that those classes give them. One that is left out keeps its default,
 * and one that the version lacks is not sent. A response passes only if Kafka, having decoded it,
 * would encode it to the very same bytes.
 */
public final class Wire {
  private static final ObjectMapper JSON = new ObjectMapper();

  private Wire() {}

  public static void main(String[] arguments) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      System.out.println(JSON.writeValueAsString(outcome(JSON.readTree(line))));
    }
  }

  private static Map<String, Object> outcome(JsonNode call) {
    try {
      return Map.of("result", plain(translate(call)));
    } catch (IOException | ReflectiveOperationException | RuntimeException failure) {
      return Map.of("failure", Utils.stackTrace(failure));
    }
  }

  private static Object translate(JsonNode call) throws IOException, ReflectiveOperationException {
    ApiMessageType api = apiNamed(call.get("api").asText());
    short version = call.get("version").shortValue();
    int correlationId = call.get("correlationId").asInt();
    if (call.has("bytes")) {
      return decode(api, version, correlationId, ByteBuffer.wrap(call.get("bytes").binaryValue()));
    }
    var request = (Message) typed(call.get("request"), api.newRequest().getClass(), version);
    return withHeader(api, version, correlationId, request);
  }

  private static ApiMessageType apiNamed(String name) {
    for (ApiMessageType api : ApiMessageType.values()) {
      if (api.name.equals(name)) {
        return api;
      }
    }
    throw new IllegalArgumentException("Kafka has no API named " + name);
  }

  private static byte[] withHeader(
      ApiMessageType api, short version, int correlationId, Message request) {
    var header = new RequestHeaderData();
    header.setRequestApiKey(api.apiKey());
    header.setRequestApiVersion(version);
    header.setCorrelationId(correlationId);
    header.setClientId("wire");
    ByteBuffer head = encode(header, api.requestHeaderVersion(version));
    ByteBuffer body = encode(request, version);
    return ByteBuffer.allocate(head.remaining() + body.remaining()).put(head).put(body).array();
  }

  private static ApiMessage decode(
      ApiMessageType api, short version, int correlationId, ByteBuffer answer) {
    var reader = new ByteBufferAccessor(answer);
    var header = new ResponseHeaderData(reader, api.responseHeaderVersion(version));
    if (header.correlationId() != correlationId) {
      throw new IllegalStateException("the correlation id came back as " + header.correlationId());
    }
    ByteBuffer body = answer.slice();
    ApiMessage response = api.newResponse();
    response.read(reader, version);
    if (answer.hasRemaining()) {
      throw new IllegalStateException(answer.remaining() + " bytes are left after " + response);
    }
    if (!encode(response, version).equals(body)) {
      throw new IllegalStateException("Kafka would encode this otherwise: " + response);
    }
    return response;
  }

  private static ByteBuffer encode(Message message, short version) {
    return MessageUtil.toByteBufferAccessor(message, version).buffer();
  }

  /** From JSON to a value of one of the types that messages are made of. */
  private static Object typed(JsonNode json, Type type, short version)
      throws IOException, ReflectiveOperationException {
    if (json.isNull()) {
      return null;
    }
    if (type instanceof ParameterizedType list) {
      return fill(new ArrayList<>(), json, list, version);
    }
    Class<?> kind = (Class<?>) type;
    if (Collection.class.isAssignableFrom(kind)) {
      var collection = (ParameterizedType) kind.getGenericSuperclass();
      return fill(kind.getConstructor().newInstance(), json, collection, version);
    }
    if (Message.class.isAssignableFrom(kind)) {
      return message(json, kind, version);
    }
    if (kind == Uuid.class) {
      return Uuid.fromString(json.asText());
    }
    if (kind == BaseRecords.class) {
      return MemoryRecords.readableRecords(ByteBuffer.wrap(json.binaryValue()));
    }
    return JSON.treeToValue(json, kind);
  }

  @SuppressWarnings("unchecked")
  private static Object fill(Object collection, JsonNode json, ParameterizedType type,
      short version) throws IOException, ReflectiveOperationException {
    Type elementType = type.getActualTypeArguments()[0];
    for (JsonNode element : json) {
      ((Collection<Object>) collection).add(typed(element, elementType, version));
    }
    return collection;
  }

  private static Object message(JsonNode json, Class<?> kind, short version)
      throws IOException, ReflectiveOperationException {
    Object message = kind.getConstructor().newInstance();
    Schema schema = ((Schema[]) kind.getField("SCHEMAS").get(null))[version];
    for (Map.Entry<String, JsonNode> given : json.properties()) {
      Field field = kind.getDeclaredField(given.getKey());
      if (has(schema, given.getKey())) {
        field.setAccessible(true);
        field.set(message, typed(given.getValue(), field.getGenericType(), version));
      }
    }
    return message;
  }

  private static boolean has(Schema schema, String camelCaseName) {
    List<String> names = new ArrayList<>();
    for (BoundField field : schema.fields()) {
      if (field.def.type instanceof TaggedFields tagged) {
        tagged.fields().values().forEach(each -> names.add(each.name));
      } else {
        names.add(field.def.name);
      }
    }
    return names.stream().anyMatch(name -> name.replace("_", "").equalsIgnoreCase(camelCaseName));
  }

  /** From a message, or a part of one, to maps and lists. */
  private static Object plain(Object value) throws ReflectiveOperationException {
    if (value instanceof Message message) {
      return fields(message);
    }
    if (value instanceof Collection<?> elements) {
      List<Object> list = new ArrayList<>();
      for (Object element : elements) {
        list.add(plain(element));
      }
      return list;
    }
    if (value instanceof MemoryRecords records) {
      return plain(Utils.toArray(records.buffer()));
    }
    if (value instanceof byte[] bytes) {
      return Map.of("base64", bytes);
    }
    return value instanceof Uuid ? value.toString() : value;
  }

  private static Map<String, Object> fields(Message message) throws ReflectiveOperationException {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (Field field : message.getClass().getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers()) || Modifier.isPrivate(field.getModifiers())) {
        continue;
      }
      field.setAccessible(true);
      fields.put(field.getName(), readable(field.getName(), field.get(message)));
    }
    return fields;
  }

  private static Object readable(String field, Object value) throws ReflectiveOperationException {
    return switch (field) {
      case "errorCode", "partitionErrorCode" -> Errors.forCode((Short) value).name();
      case "apiKey" -> ApiMessageType.fromApiKey((Short) value).name;
      default -> plain(value);
    };
  }
}
