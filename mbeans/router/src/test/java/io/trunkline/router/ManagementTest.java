package io.trunkline.router;

import static io.trunkline.messaging.spi.address.EntityType.ADDRESS;
import static io.trunkline.messaging.spi.address.EntityType.CONNECTOR;
import static io.trunkline.messaging.spi.address.EntityType.LINK_ROUTE;
import static io.trunkline.messaging.spi.address.EntityType.NODE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The entities, the file that keeps them, and in-process clients. */
class ManagementTest {
    private final Router router = new Router();
    private Path file;

    @BeforeEach
    void start(@TempDir Path directory) {
        file = directory.resolve("router.conf");
        router.setConfigurationFile(file.toString());
        router.setLanes(1);
        router.create();
    }

    @AfterEach
    void stop() {
        router.destroy();
    }

    private void restart() {
        router.destroy();
        router.create();
    }

    private List<Object> names(EntityType type) {
        return router.entities().query(type).stream()
                .map(row -> row.get("name"))
                .toList();
    }

    private boolean send(String address) {
        return router.send(address, Caller.inProcess("a test"), MessageContent.encode("hi", Map.of(), false, 0))
                .join()
                .isAccepted();
    }

    @Test
    void changesSurviveARestartAndADeletedDefaultStaysSo() throws IOException {
        assertThat(names(ADDRESS)).containsExactly("balanced/#", "closest/#", "multicast/#");
        router.entities().delete(ADDRESS, "closest/");
        router.entities().create(ADDRESS, Map.of("pattern", "präis.a=b.*"));
        for (int i = 0; i < 100; i++) {
            router.entities().update(ADDRESS, "balanced/#", Map.of("treatment", i % 2 == 0 ? "balanced" : "closest"));
        }
        assertThat(Files.readAllLines(file)).hasSizeLessThan(80);
        router.entities()
                .create(
                        CONNECTOR,
                        Map.of("name", "old", "role", "broker", "host", "127.0.0.1", "port", 1, "password", "s3cret"));
        router.entities().create(LINK_ROUTE, Map.of("prefix", "legacy", "connector", "old"));

        restart();

        assertThat(names(ADDRESS)).containsExactly("balanced/#", "multicast/#", "präis.a=b.*");
        assertThat(router.entities().read(ADDRESS, "balanced/#")).containsEntry("treatment", "closest");
        assertThat(router.entities().read(CONNECTOR, "old").toString())
                .contains("state=stopped")
                .doesNotContain("s3cret");
        assertThatThrownBy(() -> router.entities().delete(CONNECTOR, "old")).hasMessageContaining("legacy/#");
        router.entities().delete(LINK_ROUTE, "legacy/#");
        router.entities().delete(CONNECTOR, "old");
        assertThat(file).content().doesNotContain("s3cret");
    }

    @ParameterizedTest
    @CsvSource({
        "ADDRESS, pattern=a treatment=flood, control traffic",
        "ADDRESS, pattern=a*b, wildcard inside",
        "ADDRESS, pattern=a treatmnt=closest, 'name, pattern, treatment'",
        "ADDRESS, pattern=multicast.#, has this pattern already",
        "ADDRESS, treatment=closest, 0 words",
        "CONNECTOR, host=127.0.0.1 port=70000, from 1 to 65535",
        "CONNECTOR, host=127.0.0.1 port=1 cost=0, 'cost'",
        "LINK_ROUTE, pattern=a connector=none, create it first",
        "LISTENER, name=router port=0, exists already",
        "NODE, name=x, only be read"
    })
    void badRequestIsExplainedAndChangesNothing(EntityType type, String attributes, String explanation) {
        Map<String, String> given = Stream.of(attributes.split(" ", -1))
                .map(pair -> pair.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));

        assertThatThrownBy(() -> router.entities().create(type, given)).hasMessageContaining(explanation);
        assertThat(file).doesNotExist();
    }

    @Test
    void changeThatACrashCutShortIsIgnoredAndDamageIsNamed() throws IOException {
        router.entities().create(ADDRESS, Map.of("pattern", "a"));
        Files.writeString(file, "set\taddress\tb\tpatt", StandardOpenOption.APPEND);
        restart();
        router.entities().create(ADDRESS, Map.of("pattern", "c"));
        restart();
        assertThat(names(ADDRESS)).contains("a", "c").hasSize(5);

        String sound = Files.readString(file);
        Files.writeString(file, sound + "set address d\n");
        assertThatThrownBy(this::restart).hasMessageContaining("router.conf:7");
        Files.writeString(file, sound.replace("format 1", "format 2"));
        assertThatThrownBy(this::restart).hasMessageContainingAll("format 2", "newer Trunkline");
        Files.writeString(file, sound.replace("\n", " \n"));
        assertThatThrownBy(this::restart).hasMessageContainingAll("router.conf:1", "spaces");
    }

    @Test
    void changeThatCannotBeStoredIsNotMade() throws IOException {
        Files.createDirectories(file.resolve("in the way"));

        assertThatThrownBy(() -> router.entities().create(ADDRESS, Map.of("pattern", "a")))
                .isInstanceOf(UncheckedIOException.class);
        assertThatThrownBy(() -> router.entities().read(ADDRESS, "a")).isInstanceOf(NoSuchElementException.class);
    }

    @Test
    void attachedLinksFollowTheirPattern() {
        router.entities().create(ADDRESS, Map.of("pattern", "news/*"));
        var copies = new AtomicInteger();
        router.subscribe("news/today", Runnable::run, message -> copies.incrementAndGet());
        router.subscribe("news/today", Runnable::run, message -> copies.incrementAndGet());
        assertThat(send("news/today")).isTrue();
        assertThat(copies).hasValue(1);

        router.entities().update(ADDRESS, "news/*", Map.of("treatment", "multicast"));
        assertThat(send("news/today")).isTrue();
        assertThat(copies).hasValue(3);
        assertThat(send("news/unread")).isFalse();

        router.entities().delete(ADDRESS, "news/*");
        assertThat(router.entities().query(EntityType.LINK)).noneMatch(link -> link.containsValue("news/today"));
        assertThat(names(NODE)).containsExactly(router.getRouterId());
    }
}
