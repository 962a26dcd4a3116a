package io.trunkline.it;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each module uses only the modules below it, and only through their API or SPI. */
class ModuleBoundariesTest {
    private static final JavaClasses PRODUCT = ArchitectureTest.PRODUCT;

    /** What each module may use. */
    private static final Map<String, String> BELOW = Map.ofEntries(
            Map.entry("base", ""),
            Map.entry("mux", "base"),
            Map.entry("transport", "base"),
            Map.entry("journal", "base"),
            Map.entry("security", "base"),
            Map.entry("amqpengine", "base"),
            Map.entry("raft", "base security journal"),
            Map.entry("coordination", "base journal mux raft"),
            Map.entry("messaging", "base security"),
            Map.entry("broker", "base security messaging journal"),
            Map.entry("peering", "base security messaging mux"),
            Map.entry("router", "base security messaging peering"),
            Map.entry("amqp", "base security messaging amqpengine"),
            Map.entry("cluster", "base security messaging journal broker raft peering coordination"),
            Map.entry("kernel", "base messaging broker mux coordination"),
            Map.entry("management", "base"),
            Map.entry("node", "base security messaging broker router mux transport kernel management"),
            Map.entry(
                    "cli",
                    "base security messaging journal broker router mux coordination transport kernel management node"),
            Map.entry("wildfly", "base security messaging broker amqp mux kernel node"),
            Map.entry("client", ""),
            Map.entry("dist", ""),
            Map.entry("sample", "base mux coordination"));

    /** Users know these packages by names that are older than the modules that hold them. */
    private static final Map<String, String> DOCUMENTED_PACKAGES =
            Map.of("io.trunkline.mux.jmx", "base", "io.trunkline.replication", "cluster");

    @Test
    void aModuleUsesOnlyThoseBelowIt() {
        assertThat(PRODUCT.stream().map(ModuleBoundariesTest::module).collect(toSet()))
                .isSubsetOf(BELOW.keySet());
        assertNoDependencyBetweenModules(
                (from, to) -> !List.of(BELOW.get(module(from)).split(" ")).contains(module(to)));
    }

    @Test
    void noModuleUsesTheInternalsOfAnother() {
        assertNoDependencyBetweenModules((from, to) -> isInternal(to));
    }

    /**
     * A documented package holds both the classes that users start from, such as {@code Broker}, and types that the rest of
     * its module uses. The former count as a layer of their own, on top.
     */
    @Test
    void packagesFormNoCycle() {
        slices().matching("io.trunkline.(**)")
                .should()
                .beFreeOfCycles()
                .ignoreDependency(
                        DescribedPredicate.describe("an entry point", ModuleBoundariesTest::isEntryPoint),
                        DescribedPredicate.alwaysTrue())
                .check(PRODUCT);
    }

    @Test
    void publicSignaturesNameNoInternalType() {
        Set<String> leaks = new TreeSet<>();
        for (JavaClass type : PRODUCT) {
            if (!isInternal(type) && isVisible(type)) {
                Stream.concat(
                                Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream())
                                        .map(JavaType::getAllInvolvedRawTypes),
                                type.getMembers().stream()
                                        .filter(ModuleBoundariesTest::isExposed)
                                        .map(JavaMember::getAllInvolvedRawTypes))
                        .flatMap(Set::stream)
                        .filter(ModuleBoundariesTest::isInternal)
                        .forEach(named -> leaks.add(type.getName() + " names " + named.getName()));
            }
        }
        assertThat(leaks).isEmpty();
    }

    @Test
    void aClassNameMeansOneThingInTheServer() {
        assertThat(PRODUCT.stream()
                        .filter(type ->
                                type.isTopLevelClass() && !type.getName().endsWith("package-info"))
                        .filter(type -> !Set.of("client", "sample").contains(module(type)))
                        .collect(groupingBy(JavaClass::getSimpleName))
                        .values()
                        .stream()
                        .filter(types -> types.size() > 1))
                .isEmpty();
    }

    private static void assertNoDependencyBetweenModules(BiPredicate<JavaClass, JavaClass> forbidden) {
        assertThat(PRODUCT.stream()
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(it -> {
                            JavaClass from = it.getOriginClass();
                            JavaClass to = it.getTargetClass().getBaseComponentType();
                            return isOurs(to) && !module(from).equals(module(to)) && forbidden.test(from, to);
                        })
                        .map(Dependency::getDescription))
                .isEmpty();
    }

    private static String module(JavaClass type) {
        String name = type.getPackageName();
        return DOCUMENTED_PACKAGES.getOrDefault(name, name.split("\\.")[2]);
    }

    private static boolean isOurs(JavaClass type) {
        return type.getPackageName().startsWith("io.trunkline.");
    }

    private static boolean isInternal(JavaClass type) {
        return isOurs(type) && (type.getPackageName() + ".").contains(".internal.");
    }

    private static boolean isEntryPoint(JavaClass type) {
        String api = type.getPackageName();
        return api.matches("io\\.trunkline\\.[a-z]+")
                && type.getDirectDependenciesToSelf().stream()
                        .noneMatch(it -> it.getOriginClass().getPackageName().startsWith(api + "."));
    }

    private static boolean isVisible(JavaClass type) {
        return isExposed(type)
                && type.getEnclosingClass().map(ModuleBoundariesTest::isVisible).orElse(true);
    }

    private static boolean isExposed(HasModifiers declaration) {
        Set<JavaModifier> modifiers = declaration.getModifiers();
        return !modifiers.contains(JavaModifier.SYNTHETIC)
                && (modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED));
    }
}
