package io.trunkline.it.api;

import static java.util.stream.Collectors.joining;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Lists what a user's program can rely on, one fact to a line. A compatible change only adds lines. */
final class ApiSignatures {
    private static final String OURS = "io.trunkline.";

    private static final Set<String> PACKAGES = Set.of(
            "io.trunkline.amqp",
            "io.trunkline.broker",
            "io.trunkline.client",
            "io.trunkline.mux",
            "io.trunkline.mux.jmx",
            "io.trunkline.peering",
            "io.trunkline.replication",
            "io.trunkline.router",
            "io.trunkline.transport");

    /** Users implement the interfaces with such names, so those cannot gain an abstract method. */
    private static final String CALLBACK = ".*(Listener|Receiver|Handler)";

    private ApiSignatures() {}

    /** Prints the list for the jars on the class path. */
    public static void main(String[] arguments) {
        ofProduct().forEach(System.out::println);
    }

    static SortedSet<String> ofProduct() {
        return of(new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests()).importPackages(PACKAGES).stream()
                        .filter(type -> PACKAGES.contains(type.getPackageName()))
                        .<Class<?>>map(JavaClass::reflect)
                        .filter(ApiSignatures::isPublic)
                        .toList());
    }

    static SortedSet<String> of(List<Class<?>> types) {
        SortedSet<String> lines = new TreeSet<>();
        for (Class<?> type : types) {
            Stream.concat(traits(type), members(type))
                    .filter(fact -> !fact.contains(".internal.") && !fact.contains(".spi."))
                    .forEach(fact -> lines.add((type.getName() + " " + fact)
                            .replace(OURS, "")
                            .replaceAll("java\\.(lang|util)\\.(?=[A-Z])", "")));
        }
        return lines;
    }

    private static boolean isPublic(Class<?> type) {
        return Modifier.isPublic(type.getModifiers())
                && (type.getEnclosingClass() == null || isPublic(type.getEnclosingClass()));
    }

    private static Stream<String> traits(Class<?> type) {
        Stream.Builder<String> traits = Stream.builder();
        traits.add(type.isInterface() ? "is an interface" : "is a class");
        supertypes(type).filter(ApiSignatures::isPublic).forEach(it -> traits.add("is a " + it.getName()));
        if (!type.isInterface() && !Modifier.isFinal(type.getModifiers())) {
            traits.add("can be extended");
        }
        if (type.isAnnotation() || (type.isInterface() && type.getSimpleName().matches(CALLBACK))) {
            traits.add(Arrays.stream(type.getMethods())
                    .filter(it -> isOurs(it) && Modifier.isAbstract(it.getModifiers()) && it.getDefaultValue() == null)
                    .map(Method::getName)
                    .sorted()
                    .collect(joining(", ", "needs only [", "]")));
        }
        return traits.build();
    }

    private static Stream<Class<?>> supertypes(Class<?> type) {
        return Stream.<Class<?>>concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                .filter(it -> it != Object.class)
                .flatMap(it -> Stream.concat(Stream.of(it), supertypes(it)));
    }

    private static Stream<String> members(Class<?> type) {
        return Stream.of(
                        Arrays.stream(type.getConstructors()).map(it -> "new" + parameters(it)),
                        Arrays.stream(type.getMethods())
                                .filter(it -> isOurs(it) && !it.isSynthetic() && !overridesLibrary(type, it))
                                .map(it -> named(it, it.getGenericReturnType()) + parameters(it)),
                        Arrays.stream(type.getFields())
                                .filter(ApiSignatures::isOurs)
                                .map(it -> named(it, it.getGenericType())))
                .flatMap(it -> it);
    }

    /** Such a method stays for as long as the supertype does. */
    private static boolean overridesLibrary(Class<?> type, Method method) {
        return Stream.concat(Stream.of(Object.class), supertypes(type))
                .filter(it -> !it.getName().startsWith(OURS))
                .flatMap(it -> Arrays.stream(it.getMethods()))
                .anyMatch(it -> it.getName().equals(method.getName())
                        && Arrays.equals(it.getParameterTypes(), method.getParameterTypes())
                        && Arrays.equals(it.getExceptionTypes(), method.getExceptionTypes())
                        && it.getReturnType() == method.getReturnType());
    }

    private static boolean isOurs(Member member) {
        return member.getDeclaringClass().getName().startsWith(OURS);
    }

    private static String named(Member member, Type type) {
        return (Modifier.isStatic(member.getModifiers()) ? "static " : "") + type.getTypeName() + " "
                + member.getName();
    }

    private static String parameters(Executable call) {
        return Arrays.stream(call.getGenericParameterTypes())
                        .map(Type::getTypeName)
                        .collect(joining(", ", "(", ")"))
                + Arrays.stream(call.getExceptionTypes())
                        .map(it -> " throws " + it.getName())
                        .sorted()
                        .collect(joining());
    }
}
