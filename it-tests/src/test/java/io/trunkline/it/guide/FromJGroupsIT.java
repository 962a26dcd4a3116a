package io.trunkline.it.guide;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class FromJGroupsIT {
    private static final String STACK = """
            <config xmlns="urn:org:jgroups">
              <TCP bind_addr="127.0.0.1" bind_port="7800" port_range="0"/>
              <TCPPING initial_hosts="127.0.0.1[7800]" port_range="0"/>
              <pbcast.NAKACK2 use_mcast_xmit="false"/><UNICAST3/><pbcast.STABLE/><pbcast.GMS join_timeout="100"/>
            </config>
            """;

    private static final String PROGRAM = """
            import io.trunkline.mux.*;
            import java.util.concurrent.CompletableFuture;
            import org.jgroups.*;
            import org.jgroups.blocks.*;

            public class Shop {
                public String echo(String text) { return text; }

                public static void main(String[] args) throws Exception {
                    var server = new Shop();
                    var received = new CompletableFuture<Object>();
                    var receiver = new Receiver() {
                        public void receive(Message message) { received.complete(message.getObject()); }
                    };
                    %s
                    channel.send(null, "order");
                    stock.setBlockingUpdates(true);
                    stock.put("tea", 3);
                    var call = new MethodCall(Shop.class.getMethod("echo", String.class), "answer");
                    Object answer = calls.callRemoteMethods(null, call, RequestOptions.SYNC()).getFirst();
                    System.out.println(received.get() + " " + stock.get("tea") + " " + answer);
                    factory.close();
                }
            }
            """;

    @Test
    void aReceiverAMapAndADispatcherShareTheStackOfAJGroupsFile(@TempDir Path temp) throws Exception {
        String page = "docs/guide/from-jgroups.md";
        try (var shell = new GuideShell(page, temp)) {
            shell.write("tcp.xml", STACK);
            shell.write("Shop.java", PROGRAM.formatted(String.join("", GuideShell.blocks(page, "java"))));
            shell.runRest();
            assertThat(shell.sh("java -cp $TEST_CLASSPATH Shop.java")).contains("order 3 answer");
        }
    }
}
