package io.trunkline.router.internal.admin;

import io.trunkline.fuzz.Target;
import io.trunkline.messaging.spi.address.EntityType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The router's configuration file. Each definition that is read must come back the same from its stored values. */
public final class RouterFileTarget implements Target {
    @Override
    public List<byte[]> seeds() throws IOException {
        Path file = Files.createTempFile("router", ".conf");
        try {
            var writer = new RouterConfFile(file);
            List<EntityDefinition> all = List.of(
                    EntityDefinition.of(
                            EntityType.CONNECTOR, Map.of("host", "[::1]", "port", 1, "role", "broker", "user", "ann")),
                    EntityDefinition.of(EntityType.LISTENER, Map.of("host", "127.0.0.1", "port", 0)),
                    EntityDefinition.of(EntityType.LINK_ROUTE, Map.of("pattern", "far/*/#", "node", "B")),
                    EntityDefinition.of(EntityType.ADDRESS, Map.of("prefix", "news", "treatment", "multicast")));
            writer.write(all.get(0), false, all.size(), all::stream);
            writer.write(all.get(1), true, all.size(), all::stream);
            return List.of(Files.readAllBytes(file));
        } finally {
            Files.delete(file);
        }
    }

    @Override
    public boolean accepts(byte[] input, Path scratch) throws IOException {
        Path file = Files.write(scratch.resolve("router.conf"), input);
        List<EntityDefinition> definitions;
        try {
            definitions = new RouterConfFile(file).read().orElseThrow();
        } catch (IllegalStateException refused) {
            Target.check(refused.getMessage().startsWith(file.toString()), "a refusal names the file");
            return false;
        }
        for (EntityDefinition read : definitions) {
            Map<String, String> stored = new HashMap<>(read.values());
            stored.put("name", read.name());
            Target.check(read.equals(EntityDefinition.of(read.type(), stored)), "the round trip");
        }
        return true;
    }
}
