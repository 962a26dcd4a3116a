package io.trunkline.kernel.internal.wiring;

import io.trunkline.base.spi.reflection.Reflection;
import io.trunkline.broker.StoreName;
import io.trunkline.coordination.Coordinated;
import io.trunkline.coordination.Coordination;
import io.trunkline.kernel.internal.wiring.InjectionPoint.Binding;
import io.trunkline.kernel.spi.WiringException;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.mux.Multiplexed;
import jakarta.inject.Inject;
import java.io.IOException;
import java.io.InputStream;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The {@code @Inject} points of one class, each bound to a kind of resource. */
final class Injections {

    private final Class<?> type;
    private final Consumer<String> problems;
    private final List<Binding> bindings = new ArrayList<>();
    private boolean hasCoordination;

    Injections(Class<?> type, Consumer<String> problems) {
        this.type = type;
        this.problems = problems;
    }

    /** All that {@link #constructor} and {@link #members} have bound. */
    List<Binding> bindings() {
        return bindings;
    }

    /** Whether one of those points is a {@link Coordination}. */
    boolean hasCoordination() {
        return hasCoordination;
    }

    Optional<ValueConverter.Call<Constructor<?>>> constructor() {
        List<Constructor<?>> marked = Arrays.stream(type.getDeclaredConstructors())
                .filter(constructor -> isMarked(constructor, "the constructor of " + type.getSimpleName()))
                .toList();
        if (marked.size() > 1) {
            problems.accept(type.getName() + " has several @Inject constructors; mark only one");
        }
        return marked.stream()
                .findFirst()
                .map(found -> new ValueConverter.Call<>(
                        found, parameters(found, "the constructor of " + type.getSimpleName())));
    }

    /** Fields and then methods, a superclass's before its subclass's. */
    List<Assignment> members() {
        List<Assignment> assignments = new ArrayList<>();
        Set<String> overridden = new HashSet<>();
        for (Class<?> owner = type; owner != null && owner != Object.class; owner = owner.getSuperclass()) {
            if (hasOnlyOldInject(owner)) {
                problems.accept(owner.getName() + " has javax.inject.Inject; use jakarta.inject.Inject");
            }
            List<Assignment> own = new ArrayList<>();
            for (Field field : owner.getDeclaredFields()) {
                String label = "field " + owner.getSimpleName() + "." + field.getName();
                if (isMarked(field, label)) {
                    own.add(field(field, label));
                }
            }
            for (Method method : owner.getDeclaredMethods()) {
                String label = owner.getSimpleName() + "." + method.getName() + "()";
                boolean visible = !method.isBridge()
                        && (Modifier.isPrivate(method.getModifiers())
                                || overridden.add(method.getName() + Arrays.toString(method.getParameterTypes())));
                if (visible && isMarked(method, label)) {
                    List<ValueSupplier> arguments = parameters(method, label);
                    own.add(new Assignment(
                            "injecting " + label,
                            true,
                            (target, context) ->
                                    Reflection.invoke(method, target, ValueConverter.get(arguments, context))));
                }
            }
            assignments.addAll(0, own);
        }
        return assignments;
    }

    private Assignment field(Field field, String label) {
        if (Modifier.isFinal(field.getModifiers())) {
            problems.accept("cannot inject " + label + ": it is final; inject it through the constructor");
        }
        ValueSupplier supply = bind(new InjectionPoint(label, field.getType(), List.of(field.getAnnotations())));
        field.trySetAccessible();
        return new Assignment("injecting " + label, true, (target, context) -> field.set(target, supply.get(context)));
    }

    private List<ValueSupplier> parameters(Executable executable, String label) {
        List<ValueSupplier> supplies = new ArrayList<>();
        for (Parameter parameter : executable.getParameters()) {
            List<Annotation> annotations = new ArrayList<>(List.of(parameter.getAnnotations()));
            if (executable.getParameterCount() == 1) {
                annotations.addAll(List.of(executable.getAnnotations()));
            }
            String place = "parameter " + (supplies.size() + 1) + " of " + label;
            supplies.add(bind(new InjectionPoint(place, parameter.getType(), annotations)));
        }
        return supplies;
    }

    /** Also reports the near misses, which would otherwise leave a null without a word. */
    private <M extends AnnotatedElement & Member> boolean isMarked(M member, String label) {
        if (member.isAnnotationPresent(Inject.class)) {
            if (Modifier.isStatic(member.getModifiers())) {
                problems.accept("cannot inject " + label + ": it is static");
            }
            return true;
        }
        List<Annotation> annotations = new ArrayList<>(List.of(member.getAnnotations()));
        if (member instanceof Executable executable) {
            Arrays.stream(executable.getParameterAnnotations())
                    .flatMap(Arrays::stream)
                    .filter(Coordinated.class::isInstance)
                    .limit(1)
                    .forEach(annotations::add);
        }
        for (Annotation annotation : annotations) {
            Class<? extends Annotation> kind = annotation.annotationType();
            if (kind.getName().equals("javax.inject.Inject")) {
                problems.accept(label + " has javax.inject.Inject; use jakarta.inject.Inject");
            } else if (kind.getName().equals(Inject.class.getName())) {
                problems.accept(
                        label + " has the archive's own copy of @Inject; take jakarta.inject out of the archive");
            } else if (kind == Multiplexed.class || kind == StoreName.class || kind == Coordinated.class) {
                problems.accept(label + " has @" + kind.getSimpleName() + " but no jakarta.inject.Inject; add it");
            }
        }
        return false;
    }

    /** Reads the class file, since reflection silently drops an annotation whose own class is absent. */
    private static boolean hasOnlyOldInject(Class<?> owner) {
        try (InputStream in = owner.getResourceAsStream("/" + owner.getName().replace('.', '/') + ".class")) {
            String classFile = in == null ? "" : new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
            return classFile.contains("Ljavax/inject/Inject;") && !classFile.contains("Ljakarta/inject/Inject;");
        } catch (IOException e) {
            throw new WiringException("the class file of " + owner.getName() + " cannot be read: " + e.getMessage(), e);
        }
    }

    private ValueSupplier bind(InjectionPoint point) {
        if (point.type() == NodeRuntime.class) {
            return BeanContext::runtime;
        }
        hasCoordination |= point.type() == Coordination.class;
        try {
            Binding binding = point.bind();
            bindings.add(binding);
            return binding.supply();
        } catch (WiringException | IllegalArgumentException e) {
            problems.accept("cannot inject " + point.label() + ": " + e.getMessage());
            return context -> {
                throw e;
            };
        }
    }
}
