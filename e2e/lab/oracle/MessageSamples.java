import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.*;
import java.nio.ByteBuffer;
import java.util.*;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.*;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.types.RawTaggedField;
import org.apache.kafka.common.requests.RequestUtils;

/**
 * Prints samples of every message that the Kafka on the class path knows, one JSON object a line.
 * Kafka's generated classes write the bytes, and its JSON converters state the values.
 */
public class MessageSamples {
    /** A null array hides the fields inside it, so nulls come in two rounds. */
    enum Kind { POPULATED, NULL_VALUES, NULL_STRUCTS }

    static final ObjectMapper JSON = new ObjectMapper().enable(JsonParser.Feature.ALLOW_COMMENTS);
    static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    static final HexFormat HEX = HexFormat.of();
    static final List<RawTaggedField> UNKNOWN_TAGS =
        List.of(new RawTaggedField(99, new byte[0]), new RawTaggedField(300, new byte[] {1, 2, -1}));

    final JsonNode definition;
    final short version;
    final Kind kind;
    int counter = 0;

    MessageSamples(String name, short version, Kind kind) throws Exception {
        this.definition = JSON.readTree(Message.class.getResourceAsStream("/common/message/" + name + ".json"));
        this.version = version;
        this.kind = kind;
    }

    record Part(Message message, JsonNode values) {}

    public static void main(String[] arguments) throws Exception {
        for (ApiMessageType api : ApiMessageType.values()) {
            for (short version = api.lowestSupportedVersion(); version <= api.highestSupportedVersion(true); version++) {
                print(api, version, "Request", api.requestHeaderVersion(version));
                print(api, version, "Response", api.responseHeaderVersion(version));
            }
        }
    }

    static void print(ApiMessageType api, short version, String direction, short headerVersion) throws Exception {
        Set<String> printed = new HashSet<>();
        for (Kind kind : Kind.values()) {
            var headers = new MessageSamples(direction + "Header", headerVersion, kind);
            ObjectNode headerInput = headers.inventStruct(headers.definition);
            headerInput.put("requestApiKey", api.apiKey()).put("requestApiVersion", version);
            Part header = headers.build(headerInput);
            var bodies = new MessageSamples(api.name + direction, version, kind);
            Part body = bodies.build(bodies.inventStruct(bodies.definition));

            ByteBuffer payload = RequestUtils.serialize(header.message, headerVersion, body.message, version);
            ByteBuffer frame = ByteBuffer.allocate(4 + payload.remaining()).putInt(payload.remaining()).put(payload);
            String hex = HEX.formatHex(frame.array());
            if (!printed.add(hex)) continue;
            ObjectNode sample = NODES.objectNode().put("apiKey", api.apiKey()).put("api", api.name);
            sample.put("version", version).put("direction", direction.toLowerCase(Locale.ROOT));
            sample.put("kind", kind.name()).put("frame", hex);
            sample.set("header", header.values);
            sample.set("body", body.values);
            System.out.write(JSON.writeValueAsBytes(sample));
            System.out.println();
        }
    }

    Part build(JsonNode input) throws Exception {
        String name = "org.apache.kafka.common.message." + definition.get("name").asText() + "Data";
        Class<?> converter = Class.forName(name + "JsonConverter");
        var message = (Message) converter.getMethod("read", JsonNode.class, short.class).invoke(null, input, version);
        var output = (JsonNode) converter.getMethod("write", message.getClass(), short.class).invoke(null, message, version);
        return new Part(message, finishStruct(definition, message, output));
    }

    ObjectNode inventStruct(JsonNode owner) {
        ObjectNode struct = NODES.objectNode();
        for (JsonNode field : fieldsOf(owner)) {
            String type = field.get("type").asText();
            boolean holdsStructs = !fieldsOf(field).isEmpty();
            boolean wantsNull = kind == Kind.NULL_STRUCTS || (kind == Kind.NULL_VALUES && !holdsStructs);
            if (wantsNull && applies(field.get("nullableVersions"))) {
                struct.putNull(javaName(field));
            } else if (wantsNull && applies(field.get("taggedVersions"))) {
                // Left at its default, and so off the wire.
            } else if (type.startsWith("[]")) {
                ArrayNode items = struct.putArray(javaName(field));
                for (int count = holdsStructs ? 2 : 3; count > 0; count--) items.add(invent(field, type.substring(2)));
            } else {
                struct.set(javaName(field), invent(field, type));
            }
        }
        return struct;
    }

    /** Neighbours differ, so that swapped fields show, and numbers use their sign and their high bytes. */
    JsonNode invent(JsonNode field, String type) {
        int number = ++counter;
        int sign = number % 3 == 0 ? -1 : 1;
        return switch (type) {
            case "bool" -> NODES.booleanNode(kind == Kind.POPULATED ? !field.path("default").asBoolean() : number % 2 == 0);
            case "int8" -> NODES.numberNode(sign * (number % 100 + 2));
            case "int16" -> NODES.numberNode(sign * (1000 + number));
            case "uint16" -> NODES.numberNode(50_000 + number);
            case "int32" -> NODES.numberNode(sign * (100_000_000 + number));
            case "int64" -> NODES.numberNode(sign * (9_000_000_000_000_000_000L + number));
            case "float64" -> NODES.numberNode(sign * (number + 0.1));
            case "uuid" -> NODES.textNode(new Uuid(0xfbefbeffffff0000L, number).toString());
            // Some are long enough for a length of two varint bytes.
            case "string" -> NODES.textNode("é☃" + number + (number % 5 == 0 ? "x".repeat(130) : ""));
            case "bytes", "records" -> NODES.binaryNode(new byte[] {0, (byte) number, -1, -128});
            default -> inventStruct(field);
        };
    }

    /** Gives a struct its unknown tags, and restates the converter's values under the names in the definition. */
    ObjectNode finishStruct(JsonNode owner, Message struct, JsonNode output) throws Exception {
        ObjectNode values = NODES.objectNode();
        for (JsonNode field : fieldsOf(owner)) {
            JsonNode node = output.get(javaName(field));
            if (node == null) continue;
            Object value = struct.getClass().getMethod(javaName(field)).invoke(struct);
            values.set(field.get("name").asText(), finish(field, value, node));
        }
        if (kind == Kind.POPULATED && applies(definition.get("flexibleVersions"))) {
            struct.unknownTaggedFields().addAll(UNKNOWN_TAGS);
            ArrayNode tags = values.putArray("_unknownTags");
            for (var tag : UNKNOWN_TAGS) tags.addObject().put("tag", tag.tag()).put("data", "0x" + HEX.formatHex(tag.data()));
        }
        return values;
    }

    JsonNode finish(JsonNode field, Object value, JsonNode node) throws Exception {
        if (node.isNull()) return node;
        if (node.isArray()) {
            ArrayNode items = NODES.arrayNode();
            for (Object item : (Iterable<?>) value) items.add(finish(field, item, node.get(items.size())));
            return items;
        }
        if (node.isObject()) return finishStruct(field, (Message) value, node);
        if (node.isLong()) return NODES.textNode(node.asText() + "n");
        if (!node.isBinary()) return node;
        byte[] bytes = node.binaryValue();
        // The converters leave records out.
        if (field.get("type").asText().equals("records")) {
            bytes = ((ByteBuffer) value.getClass().getMethod("buffer").invoke(value)).array();
        }
        return NODES.textNode("0x" + HEX.formatHex(bytes));
    }

    List<JsonNode> fieldsOf(JsonNode owner) {
        JsonNode all = owner.path("fields");
        for (JsonNode common : definition.path("commonStructs")) {
            if (common.get("name").asText().equals(owner.get("type").asText().replace("[]", ""))) all = common.get("fields");
        }
        List<JsonNode> fields = new ArrayList<>();
        for (JsonNode field : all) {
            if (applies(field.has("versions") ? field.get("versions") : field.get("taggedVersions"))) fields.add(field);
        }
        return fields;
    }

    boolean applies(JsonNode range) {
        if (range == null || range.asText().equals("none")) return false;
        String[] ends = range.asText().trim().replace("+", "-32767").split("-");
        return version >= Integer.parseInt(ends[0]) && version <= Integer.parseInt(ends[ends.length - 1]);
    }

    static String javaName(JsonNode field) {
        String name = field.get("name").asText();
        return Character.toLowerCase(name.charAt(0)) + name.substring(1);
    }
}
