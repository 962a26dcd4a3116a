package io.trunkline.it;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.ObjectInputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Dependencies point one way. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.trunkline");

    private static final String[] MBEANS =
            modules("mux", "transport", "messaging", "router", "broker", "journal", "replication", "amqp");
    private static final String[] SUBSYSTEM = modules("kernel", "management", "cli", "client", "wildfly", "dist");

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
    void multiplexerNeedsOnlyJGroupsAndTheInjectApi() {
        assertUsesOnly("io.trunkline.mux..", "io.trunkline.mux..");
    }

    @Test
    void samplesUseOnlyThePublicApi() {
        assertUsesOnly("io.trunkline.sample..", "io.trunkline.mux");
    }

    @Test
    void modulesFormNoCycle() {
        slices().matching("io.trunkline.(*)..").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void nothingUsesJavaDeserialization() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .areAssignableTo(ObjectInputStream.class)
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
