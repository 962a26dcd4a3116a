package io.trunkline.it;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.ObjectInputStream;
import java.net.InetAddress;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which libraries, and which parts of the JDK, each module may use. */
class ArchitectureTest {
    static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.trunkline");

    private static final String[] MBEANS = modules(
            "base",
            "mux",
            "transport",
            "security",
            "messaging",
            "peering",
            "router",
            "broker",
            "journal",
            "raft",
            "cluster",
            "replication",
            "amqpengine",
            "amqp");
    private static final String[] SUBSYSTEM =
            modules("kernel", "management", "node", "cli", "client", "wildfly", "dist");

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
                .resideInAnyPackage(
                        "io.trunkline.base..",
                        "io.trunkline.mux.jmx",
                        "org.jspecify..",
                        "java..",
                        "javax..",
                        "org.w3c.dom..",
                        "org.xml.sax..")
                .check(PRODUCT);
    }

    @Test
    void multiplexerNeedsOnlyTheBaseJGroupsAndTheInjectApi() {
        assertUsesOnly("io.trunkline.mux..", "io.trunkline.base..");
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
    void samplesUseOnlyThePublicApi() {
        assertUsesOnly("io.trunkline.sample..", "io.trunkline.mux", "io.trunkline.coordination");
    }

    /** That one stream reads the objects of applications, and always has a filter. */
    @Test
    void onlyTheMultiplexersFilteredStreamUsesJavaDeserialization() {
        noClasses()
                .that()
                .haveNameNotMatching("io\\.trunkline\\.mux\\..*\\.ObjectReader(\\$FilteredStream)?")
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

    private static void assertUsesOnly(String own, String... ours) {
        classes()
                .that()
                .resideInAPackage(own)
                .should()
                .onlyDependOnClassesThat(resideInAnyPackage(ours)
                        .or(resideInAnyPackage(
                                own,
                                "io.trunkline.mux.jmx",
                                "org.jgroups..",
                                "jakarta.inject",
                                "org.jspecify..",
                                "java..",
                                "javax..",
                                "org.w3c.dom..",
                                "org.xml.sax..")))
                .check(PRODUCT);
    }

    private static String[] modules(String... names) {
        return Stream.of(names).map(name -> "io.trunkline." + name + "..").toArray(String[]::new);
    }
}
