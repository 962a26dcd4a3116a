package io.trunkline.it.infinispan;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.JChannelFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import javax.tools.ToolProvider;
import org.infinispan.manager.DefaultCacheManager;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles and runs the example of docs/guide/from-infinispan.md. */
@Tag("slow")
class GuideExampleTest {
    private static final String STACK = """
            <config>
              <SHARED_LOOPBACK/><SHARED_LOOPBACK_PING/>
              <pbcast.NAKACK2/><UNICAST3/><pbcast.STABLE/><pbcast.GMS join_timeout="100"/>
            </config>
            """;

    private static final String PROGRAM = """
            import io.trunkline.mux.*;
            import org.infinispan.configuration.cache.CacheMode;
            import org.infinispan.configuration.parsing.ConfigurationBuilderHolder;
            import org.infinispan.manager.DefaultCacheManager;
            import org.infinispan.remoting.transport.jgroups.JGroupsTransport;

            public class Example {
                public static Object start(JChannelFactory factory) throws Exception {
                    %s
                    return manager;
                }
            }
            """;

    @Test
    void theCacheManagerConnectsTheMuxChannel(@TempDir Path folder) throws Exception {
        String page = Files.readString(Path.of("../../docs/guide/from-infinispan.md"));
        Path source =
                Files.writeString(folder.resolve("Example.java"), PROGRAM.formatted(page.split("```(java)?", -1)[1]));
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()))
                .isZero();

        MBeanServer server = MBeanServerFactory.newMBeanServer();
        try (var factory = new JChannelFactory();
                var loader = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
            factory.setMultiplexerConfig(
                    Files.writeString(folder.resolve("tcp.xml"), STACK).toString());
            server.registerMBean(factory, new ObjectName("jgroups.mux:name=Multiplexer"));
            try (var manager = (DefaultCacheManager) loader.loadClass("Example")
                    .getMethod("start", JChannelFactory.class)
                    .invoke(null, factory)) {
                manager.getCache("orders").put("tea", 3);
                assertThat(manager.getCache("orders").get("tea")).isEqualTo(3);
                assertThat(server.getAttribute(
                                new ObjectName("jgroups.mux:type=Service,stack=tcp,name=shop"), "Connected"))
                        .isEqualTo(true);
            }
        }
    }
}
