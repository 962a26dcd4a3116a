package io.trunkline.mux.internal.factory;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.JChannelFactory;
import io.trunkline.mux.MuxChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.jgroups.ObjectMessage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlainMainTest {
    static final class Program {
        public static void main(String[] arguments) throws Exception {
            try (var factory = new JChannelFactory()) {
                MuxChannel orders =
                        factory.createMultiplexerChannel("tcp", "orders").connect();
                orders.send(new ObjectMessage(null, "two coffees"));
                System.out.println("got " + orders.receive(20_000).<String>getObject());
            }
        }
    }

    @Test
    void aProgramNeedsNoContainerOrFileAndEndsByItself(@TempDir Path folder) throws Exception {
        int port = Site.freePort();
        Path output = folder.resolve("output");
        Process program = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Dtrunkline.port.offset=" + (port - 7800),
                        "-Dtrunkline.seeds=127.0.0.1[" + port + "]",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Program.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(program.waitFor(60, TimeUnit.SECONDS)).as("ended").isTrue();
            assertThat(Files.readString(output)).contains("got two coffees");
            assertThat(program.exitValue()).isZero();
        } finally {
            program.destroyForcibly();
        }
    }
}
