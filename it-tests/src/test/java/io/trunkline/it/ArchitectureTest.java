package io.trunkline.it;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.ObjectInputStream;
import java.net.InetAddress;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dependencies point one way. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.trunkline");

    private static final String[] MBEANS = modules(
            "base",
            "mux",
            "transport",
            "security",
            "messaging",
            "router",
            "broker",
            "journal",
            "raft",
            "cluster",
            "replication",
            "amqp");
    private static final String[] SUBSYSTEM =
            modules("kernel", "management", "node", "cli", "client", "wildfly", "dist");

    @Test
    void everyClassIsInAKnownModule() {
        classes()
                .should()
                .resideInAnyPackage(MBEANS)
                .orShould()
                .resideInAnyPackage(SUBSYSTEM)
                .orShould()
                .resideInAPackage("io.trunkline.sample..")
                .check(PRODUCT);
    }

    @Test
    void managedServicesKnowNoContainer() {
        noClasses()
                .that()
                .resideInAnyPackage(MBEANS)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(SUBSYSTEM)
                .orShould()
                .dependOnClassesThat()
                .resideInAnyPackage("org.jboss.modules..", "org.jboss.msc..")
                .check(PRODUCT);
    }

    @Test
    void baseNeedsOnlyTheJdk() {
        classes()
                .that()
                .resideInAnyPackage(modules("base"))
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("io.trunkline.base..", "org.jspecify..", "java..", "javax..")
                .check(PRODUCT);
    }

    @Test
    void multiplexerNeedsOnlyTheBaseJGroupsAndTheInjectApi() {
        assertUsesOnly("io.trunkline.mux..", "io.trunkline.base..");
    }

    @ParameterizedTest
    @CsvSource({
        "messaging,",
        "journal,",
        "router,messaging",
        "broker,messaging journal",
        "amqp,messaging",
        "raft,journal",
        "cluster,messaging journal broker raft",
        "replication,messaging journal broker raft cluster"
    })
    void messagingModulesUseOnlyThoseBelowThem(String module, String below) {
        String[] allowed = modules((below == null ? module : module + " " + below).split(" "));
        noClasses()
                .that()
                .resideInAnyPackage(modules(module))
                .should()
                .dependOnClassesThat(resideInAPackage("io.trunkline..")
                        .and(resideOutsideOfPackages(allowed))
                        .and(resideOutsideOfPackages(
                                "io.trunkline.base..",
                                "io.trunkline.mux",
                                "io.trunkline.mux.jmx",
                                "io.trunkline.mux.internal.jmx",
                                "io.trunkline.mux.spi")))
                .check(PRODUCT);
    }

    @Test
    void routerAndBrokerOpenNoSockets() {
        noClasses()
                .that()
                .resideInAnyPackage(modules("router", "broker"))
                .should()
                .dependOnClassesThat(resideInAnyPackage("java.net..", "java.nio.channels..", "io.netty.bootstrap..")
                        .and(not(type(FileChannel.class)))
                        .and(not(type(InetAddress.class))))
                .orShould()
                .callMethod(InetAddress.class, "getByName", String.class)
                .check(PRODUCT);
    }

    @Test
    void clientNeedsOnlyProtonJ2() {
        classes()
                .that()
                .resideInAnyPackage(modules("client"))
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "io.trunkline.client..",
                        "org.apache.qpid.protonj2.client..",
                        "org.apache.qpid.protonj2.types..",
                        "javax.net.ssl",
                        "org.jspecify..",
                        "java..")
                .check(PRODUCT);
    }

    @Test
    void nodeIsUsedThroughItsSpi() {
        noClasses()
                .that()
                .resideOutsideOfPackages(modules("node"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.trunkline.node.internal..")
                .check(PRODUCT);
    }

    @Test
    void nodePackagesFormNoCycle() {
        slices().matching("io.trunkline.node.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void nothingDependsOnTheCommandLine() {
        noClasses()
                .that()
                .resideOutsideOfPackages(modules("cli"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(modules("cli"))
                .check(PRODUCT);
    }

    @Test
    void samplesUseOnlyThePublicApi() {
        assertUsesOnly("io.trunkline.sample..", "io.trunkline.mux");
    }

    @Test
    void modulesFormNoCycle() {
        slices().matching("io.trunkline.(*)..").should().beFreeOfCycles().check(PRODUCT);
    }

    /** That one stream reads the objects of applications, and always has a filter. */
    @Test
    void onlyTheMultiplexersFilteredStreamUsesJavaDeserialization() {
        noClasses()
                .that()
                .haveNameNotMatching(
                        "io\\.trunkline\\.mux\\.internal\\.runtime\\.serialization\\.ObjectReader(\\$FilteredStream)?")
                .should()
                .dependOnClassesThat()
                .areAssignableTo(ObjectInputStream.class)
                .check(PRODUCT);
    }

    /** Salvage syncs its copies itself, a start unpacks archives anew, and the rest runs in the build. */
    @Test
    void filesAreWrittenThroughDurableFiles() {
        noClasses()
                .that()
                .haveNameNotMatching(".*\\.(JournalRepair|Unpacker|Assembler|ModuleSpec|Packer)")
                .should()
                .callMethodWhere(target(owner(type(Files.class)))
                        .and(target(nameMatching("write|writeString|newOutputStream|newBufferedWriter"))))
                .check(PRODUCT);
    }

    private static void assertUsesOnly(String own, String ours) {
        classes()
                .that()
                .resideInAPackage(own)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        own,
                        ours,
                        "io.trunkline.mux.jmx",
                        "org.jgroups..",
                        "jakarta.inject",
                        "org.jspecify..",
                        "java..",
                        "javax..",
                        "org.w3c.dom..",
                        "org.xml.sax..")
                .check(PRODUCT);
    }

    private static String[] modules(String... names) {
        return Stream.of(names).map(name -> "io.trunkline." + name + "..").toArray(String[]::new);
    }
}
