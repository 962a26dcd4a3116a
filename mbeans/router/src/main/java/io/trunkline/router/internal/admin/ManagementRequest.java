package io.trunkline.router.internal.admin;

import io.trunkline.base.spi.jmx.AuditTrail;
import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.address.RouterEntities;
import io.trunkline.messaging.spi.address.Routing;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.router.internal.admin.ManagementReply.Status;
import io.trunkline.security.spi.Caller;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import org.apache.qpid.protonj2.types.Symbol;
import org.jspecify.annotations.Nullable;

/**
 * Reads a manager's request and carries it out.
 *
 * <p>A request without a reply-to is carried out too, and is rejected if it fails. The body of a QUERY may list
 * attributeNames. Its reply has attributeNames, and results with a list of values for each entity. A reply that is not
 * taken within 10 s is given up, and the change stays.
 */
final class ManagementRequest {
    private static final int MOST_RESULTS = 10_000;

    private static final System.Logger LOG = System.getLogger(ManagementRequest.class.getName());
    private static final Set<String> OPERATIONS = Set.of("CREATE", "READ", "UPDATE", "DELETE", "QUERY");

    private final Map<String, Object> properties;
    private final Map<String, Object> body = new LinkedHashMap<>();

    private ManagementRequest(Message message) {
        MessageContent content;
        try {
            content = MessageContent.of(message);
        } catch (RuntimeException e) {
            throw new IllegalArgumentException("the request cannot be decoded", e);
        }
        properties = content.properties();
        Object given = content.body();
        if (given instanceof Map<?, ?> map) {
            map.forEach((key, value) -> {
                if (value != null) {
                    body.put(String.valueOf(key), value instanceof Symbol ? value.toString() : value);
                }
            });
        } else if (given != null && !given.equals("") && !(given instanceof byte[] bytes && bytes.length == 0)) {
            throw new IllegalArgumentException("the request's body must be a map, or empty");
        }
    }

    static ManagementReply answer(Message message, Caller caller, RouterEntities entities) {
        try {
            return new ManagementRequest(message).carryOut(caller, entities);
        } catch (IllegalArgumentException e) {
            return ManagementReply.failure(Status.BAD_REQUEST, e.getMessage());
        } catch (NoSuchElementException e) {
            return ManagementReply.failure(Status.NOT_FOUND, e.getMessage());
        } catch (IllegalStateException e) {
            return ManagementReply.failure(Status.CONFLICT, e.getMessage());
        } catch (UncheckedIOException e) {
            return ManagementReply.failure(Status.FAILED, e.getMessage());
        }
    }

    private ManagementReply carryOut(Caller caller, RouterEntities entities) {
        String operation = required("operation").toUpperCase(Locale.ROOT);
        if (!OPERATIONS.contains(operation)) {
            return ManagementReply.failure(
                    Status.NOT_IMPLEMENTED,
                    "there is no operation " + EntityNames.quoted(operation)
                            + "; use CREATE, READ, UPDATE, DELETE or QUERY");
        }
        EntityType type = EntityNames.type(required(properties.get("entityType") == null ? "type" : "entityType"));
        if (operation.equals("QUERY")) {
            return query(type, entities);
        }
        if (operation.equals("READ")) {
            return new ManagementReply(Status.OK, "OK", entities.read(type, name()));
        }
        if (!type.isConfigurable()) {
            return ManagementReply.failure(Status.NOT_ALLOWED, "a " + type.label() + " can only be read and queried");
        }
        ManagementReply reply = change(operation, type, entities);
        String name = operation.equals("DELETE")
                ? name()
                : String.valueOf(reply.body().get("name"));
        LOG.log(Level.INFO, () -> "User '%s' has done %s on the %s '%s'"
                .formatted(caller.user(), operation, type.label(), name));
        AuditTrail.record(
                caller.user(),
                caller.host(),
                Routing.MANAGEMENT,
                operation,
                Map.of("type", type.label(), "name", name));
        return reply;
    }

    private ManagementReply change(String operation, EntityType type, RouterEntities entities) {
        if (operation.equals("DELETE")) {
            entities.delete(type, name());
            return new ManagementReply(Status.NO_CONTENT, "No Content", Map.of());
        }
        // Dispatch's tools repeat the type in the body.
        body.remove("type");
        Map<String, Object> attributes = EntityNames.attributes(body);
        if (operation.equals("UPDATE")) {
            attributes.remove("name", name());
            return new ManagementReply(Status.OK, "OK", entities.update(type, name(), attributes));
        }
        if (properties.get("name") != null) {
            attributes.put("name", name());
        }
        return new ManagementReply(Status.CREATED, "Created", entities.create(type, attributes));
    }

    private ManagementReply query(EntityType type, RouterEntities entities) {
        if (!(body.getOrDefault("attributeNames", List.of()) instanceof List<?> asked)) {
            throw new IllegalArgumentException("attributeNames must be a list of names");
        }
        List<String> names = asked.isEmpty()
                ? type.attributeNames()
                : asked.stream().map(String::valueOf).distinct().toList();
        long offset = number("offset", 0);
        long count = number("count", Long.MAX_VALUE);
        List<Map<String, Object>> rows = entities.query(type);
        long most = MOST_RESULTS
                * (long) type.attributeNames().size()
                / Math.max(names.size(), type.attributeNames().size());
        if (Math.min(rows.size() - offset, count) > most) {
            throw new IllegalArgumentException("there are " + rows.size() + " of type " + type.label() + ", and a reply"
                    + " holds " + most + "; ask for parts with the properties offset and count");
        }
        Map<String, Object> result = new LinkedHashMap<>();
        result.put("attributeNames", names);
        result.put(
                "results",
                rows.stream()
                        .skip(offset)
                        .limit(count)
                        .map(row -> values(row, names))
                        .toList());
        return new ManagementReply(Status.OK, "OK", result);
    }

    /** An attribute that the type does not have is null. */
    private static List<@Nullable Object> values(Map<String, Object> row, List<String> names) {
        List<@Nullable Object> values = new ArrayList<>(names.size());
        names.forEach(name -> values.add(row.get(EntityNames.attribute(name))));
        return values;
    }

    private String name() {
        return required(properties.get("name") == null && properties.get("identity") != null ? "identity" : "name");
    }

    private String required(String property) {
        Object value = properties.get(property);
        if (value instanceof String || value instanceof Symbol) {
            return value.toString();
        }
        throw new IllegalArgumentException("the request needs the application property '" + property + "', as text");
    }

    private long number(String property, long unstated) {
        Object value = properties.get(property);
        if (value != null && !value.toString().matches("[0-9]{1,18}")) {
            throw new IllegalArgumentException("the property '" + property + "' must be a whole number of 0 or more");
        }
        return value == null ? unstated : Long.parseLong(value.toString());
    }
}
