package io.trunkline.kernel;

import static io.trunkline.kernel.TestNode.eventually;
import static io.trunkline.kernel.TestNode.mbean;
import static io.trunkline.kernel.TestNode.probe;
import static io.trunkline.kernel.spi.DeploymentState.FAILED;
import static io.trunkline.kernel.spi.DeploymentState.STARTED;
import static io.trunkline.kernel.spi.DeploymentState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.ObjectName;
import org.jboss.modules.JDKModuleFinder;
import org.jboss.modules.ModuleFinder;
import org.jboss.modules.ModuleLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchiveTest {
    private static final String LIBRARY =
            "package lib; public class Library { public static String version() { return \"%s\"; } }";
    private static final Map<String, byte[]> VERSION_2 = Sar.compile(LIBRARY.formatted("2"));
    private static final Map<String, byte[]> CLASSES = Sar.compile(
            LIBRARY.formatted("1"),
            "package app; public interface AppMXBean { String getVersion(); String getForeignSteps(); boolean sees(String name); }",
            """
            package app;
            public class App implements AppMXBean {
                private String foreign = "";
                public App() { check("constructor"); }
                public void setSetting(String value) { check("setter"); }
                public void create() { check("create"); }
                public void start() { check("start"); }
                public void stop() { check("stop"); }
                public void destroy() { check("destroy"); }
                public String getVersion() { return lib.Library.version(); }
                public String getForeignSteps() { check("getter"); return foreign; }
                public boolean sees(String name) {
                    check("operation");
                    try { return Class.forName(name) != null; } catch (ClassNotFoundException e) { return false; }
                }
                private void check(String step) {
                    if (Thread.currentThread().getContextClassLoader() != App.class.getClassLoader()) { foreign += step; }
                }
            }
            """,
            """
            package untidy;
            import javax.management.*;
            public class Untidy implements MBeanRegistration {
                public interface StrayMBean {}
                public static class Stray implements StrayMBean {}
                private static final ThreadLocal<Object> FORGOTTEN = new ThreadLocal<>();
                private MBeanServer server;
                public void start() throws Exception {
                    FORGOTTEN.set(this);
                    server.registerMBean(new Stray(), new ObjectName("t:n=stray"));
                    java.util.concurrent.CountDownLatch running = new java.util.concurrent.CountDownLatch(1);
                    new Thread(() -> {
                        running.countDown();
                        try { Thread.sleep(600_000); } catch (InterruptedException e) { return; }
                    }, "untidy").start();
                    running.await();
                }
                public ObjectName preRegister(MBeanServer given, ObjectName name) { server = given; return name; }
                public void postRegister(Boolean done) {}
                public void preDeregister() { throw new IllegalStateException("no"); }
                public void postDeregister() {}
            }
            """);

    @RegisterExtension
    final TestNode node = new TestNode();

    private static Sar app(String label) {
        return new Sar()
                .classes(CLASSES, "app/")
                .descriptor(mbean("app.App", "t:n=" + label, TestNode.attribute("Setting", "x")));
    }

    private static byte[] library(Map<String, byte[]> version) throws IOException {
        return new Sar().classes(version, "lib/").bytes();
    }

    /** Boots as a distribution does, with a shared module that holds the library and a private one that holds Untidy. */
    private void bootOnModules(String... shared) throws IOException {
        Map<String, String> packages = Map.of("shared.lib", "lib/", "private.untidy", "untidy/");
        for (Map.Entry<String, String> module : packages.entrySet()) {
            new Sar()
                    .entry(
                            "classes.jar",
                            new Sar().classes(CLASSES, module.getValue()).bytes())
                    .text("module.xml", """
                            <module xmlns="urn:jboss:module:1.9" name="%s">
                              <resources><resource-root path="classes.jar"/></resources>
                              <dependencies><module name="java.management"/></dependencies>
                            </module>""".formatted(module.getKey()))
                    .explode(node.home.resolve("modules/" + module.getKey().replace('.', '/') + "/main"));
        }
        ModuleLoader loader = new ModuleLoader(new ModuleFinder[] {
            JDKModuleFinder.getInstance(),
            new org.jboss.modules.LocalModuleFinder(
                    new File[] {node.home.resolve("modules").toFile()})
        });
        node.boot(options -> options.withModules(loader, List.of(shared)));
    }

    @Test
    void twoArchivesHoldDifferentVersionsOfOneLibrary() throws Exception {
        bootOnModules();
        node.kernel.deploy(
                "one.sar", app("one").entry("lib/library.jar", library(CLASSES)).bytes());
        node.kernel.deploy(
                "two.sar", app("two").entry("library.jar", library(VERSION_2)).bytes());
        assertThat(node.get("t:n=one", "Version")).isEqualTo("1");
        assertThat(node.get("t:n=two", "Version")).isEqualTo("2");
    }

    @Test
    void anArchiveSeesJavaTheSharedModulesAndThoseItAsksFor() throws Exception {
        bootOnModules("shared.lib");
        node.kernel.deploy("a.sar", app("a").classes(VERSION_2, "lib/").bytes());
        assertThat(node.get("t:n=a", "Version"))
                .as("a shared module wins over a bundled copy")
                .isEqualTo("1");
        assertThat(node.invoke("t:n=a", "sees", "java.sql.Date")).isEqualTo(true);
        assertThat(node.invoke("t:n=a", "sees", "org.w3c.dom.Element")).isEqualTo(true);
        assertThat(node.invoke("t:n=a", "sees", Kernel.class.getName())).isEqualTo(false);
        assertThat(node.invoke("t:n=a", "sees", "untidy.Untidy")).isEqualTo(false);
        node.kernel.deploy(
                "a.sar",
                app("a").dependencies("private.untidy, no.such optional").bytes());
        assertThat(node.invoke("t:n=a", "sees", "untidy.Untidy")).isEqualTo(true);
        assertThatThrownBy(() -> node.kernel.deploy(
                        "a.sar", app("a").dependencies("no.such").bytes()))
                .hasMessageContaining("'no.such'");
    }

    @Test
    void anArchiveFollowsTheOneThatItsManifestNames() throws Exception {
        bootOnModules();
        node.kernel.deploy("a.sar", app("a").dependencies("deployment.lib.sar").bytes());
        node.assertState("a.sar", WAITING, "lib.sar");
        node.kernel.deploy("lib.sar", library(CLASSES));
        assertThat(node.get("t:n=a", "Version")).isEqualTo("1");
        node.kernel.deploy("lib.sar", library(VERSION_2));
        assertThat(node.get("t:n=a", "Version")).isEqualTo("2");
        node.kernel.undeploy("lib.sar");
        node.assertState("a.sar", WAITING, "lib.sar");
        assertThat(node.has("t:n=a")).isFalse();
    }

    @Test
    void anExportPassesAnArchiveOn() throws Exception {
        bootOnModules();
        node.kernel.deploy("lib.sar", library(CLASSES));
        node.kernel.deploy(
                "api.sar", new Sar().descriptor().dependencies("lib.sar export").bytes());
        node.kernel.deploy("a.sar", app("a").dependencies("api.sar").bytes());
        node.kernel.deploy("lib.sar", library(VERSION_2));
        assertThat(node.get("t:n=a", "Version")).isEqualTo("2");
    }

    @Test
    void aCycleOfArchivesIsPrinted() throws Exception {
        Files.write(
                node.directory.resolve("a.sar"), app("a").dependencies("b.sar").bytes());
        Files.write(
                node.directory.resolve("b.sar"), app("b").dependencies("a.sar").bytes());
        node.boot();
        node.assertState("a.sar", FAILED, "a.sar -> b.sar -> a.sar");
    }

    @Test
    void everyCallRunsUnderTheArchivesContextClassLoader() throws Exception {
        node.boot();
        node.kernel.deploy("a.sar", app("a").bytes());
        ClassLoader callers = Thread.currentThread().getContextClassLoader();
        node.invoke("t:n=a", "destroy");
        node.invoke("t:n=a", "start");
        node.invoke("t:n=a", "sees", "app.App");
        assertThat(node.get("t:n=a", "ForeignSteps")).isEqualTo("");
        assertThat(Thread.currentThread().getContextClassLoader()).isSameAs(callers);
    }

    @ParameterizedTest
    @ValueSource(strings = {"../../escaped", "a/../../../escaped", "..\\..\\escaped", "HOME/escaped"})
    void anEntryCannotLeaveItsFolder(String entry) throws Exception {
        node.boot();
        byte[] archive = new Sar()
                .descriptor()
                .text(entry.replace("HOME", node.home.toString()), "x")
                .bytes();
        assertThatThrownBy(() -> node.kernel.deploy("a.sar", archive))
                .hasMessageContaining("outside the archive's folder");
        assertThat(node.home.resolve("escaped")).doesNotExist();
    }

    @Test
    void aLinkCannotLeaveAnExplodedArchive() throws Exception {
        Path folder = node.directory.resolve("a.sar");
        new Sar().descriptor(probe("a")).explode(folder);
        Files.createSymbolicLink(folder.resolve("link"), Files.writeString(node.home.resolve("outside"), "kept"));
        node.boot();
        node.assertState("a.sar", FAILED, "'link' links to a place outside");
        node.kernel.undeploy("a.sar");
        assertThat(node.home.resolve("outside")).hasContent("kept");
    }

    @Test
    void anArchiveThatIsDamagedOrLacksItsDescriptorIsRefused() throws Exception {
        node.boot();
        node.kernel.deploy("a.sar", app("a").bytes());
        String text = new String(new Sar().descriptor(probe("abc")).bytes(), StandardCharsets.ISO_8859_1);
        byte[] damaged = text.replace("abc", "abd").getBytes(StandardCharsets.ISO_8859_1);
        assertThatThrownBy(() -> node.kernel.deploy("a.sar", damaged)).hasMessageContaining("is damaged");
        assertThatThrownBy(() -> node.kernel.deploy("a.sar", new byte[100])).hasMessageContaining("not a complete zip");
        assertThatThrownBy(() -> node.kernel.deploy("a.sar", library(CLASSES)))
                .hasMessageContaining("descriptor is missing");
        assertThatThrownBy(() -> node.kernel.deploy(
                        "a.sar",
                        new Sar().text("jboss-service.xml", "<server/>").bytes()))
                .hasMessageContaining("move jboss-service.xml there");
        node.assertState("a.sar", STARTED);
    }

    @Test
    void redeployingLeaksNoClassLoaderThreadOrMBeanEvenOfAnUntidyApplication() throws Exception {
        node.boot();
        byte[] archive = new Sar()
                .classes(CLASSES, "app/")
                .classes(CLASSES, "untidy/")
                .entry("lib/library.jar", library(CLASSES))
                .descriptor(mbean("app.App", "t:n=a"), mbean("untidy.Untidy", "t:n=untidy"))
                .bytes();
        List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            assertThat(node.kernel.deploy("a.sar", archive).problem()).isEmpty();
            assertThat(node.get("t:n=a", "Version")).isEqualTo("1");
            loaders.add(new WeakReference<>(node.server.getClassLoaderFor(new ObjectName("t:n=stray"))));
        }
        node.kernel.undeploy("a.sar");
        assertThat(node.server.queryNames(new ObjectName("t:*"), null)).isEmpty();
        eventually(() -> {
            System.gc();
            assertThat(loaders).allMatch(loader -> loader.get() == null);
        });
        node.kernel.close();
        eventually(() -> assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().matches("untidy|trunkline-(kernel|deployment-scanner)|MSC .*")));
    }
}
