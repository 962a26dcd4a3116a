package io.trunkline.kernel.internal.wiring;

import java.lang.reflect.AnnotatedElement;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.lang.reflect.Constructor;
import java.util.function.Consumer;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.util.HashSet;
import jakarta.inject.Inject;
import java.util.List;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import io.trunkline.mux.Multiplexed;
import java.util.Optional;
import java.lang.reflect.Parameter;
import java.util.Set;

import io.trunkline.kernel.internal.wiring.ResourceKind.Binding;

/** The {@code @Inject} points of one class, each bound to a kind of resource. */
final class Injections {
    private static final List<ResourceKind> KINDS = List.of(new MuxChannelKind(), new NamedBeanKind());

    private final Class<?> type;
    private final Consumer<String> problems;
    private final List<Binding> bindings = new ArrayList<>();

    Injections(Class<?> type, Consumer<String> problems) {
        this.type = type;
        this.problems = problems;
    }

    /** All that {@link #constructor} and {@link #members} have bound. */
    List<Binding> bindings() {
        return bindings;
    }

    Optional<Values.Call<Constructor<?>>> constructor() {
        List<Constructor<?>> marked = Arrays.stream(type.getDeclaredConstructors())
                .filter(constructor -> isMarked(constructor, "the constructor of " + type.getSimpleName()))
                .toList();
        if (marked.size() > 1) {
            problems.accept(type.getName() + " has several @Inject constructors; mark only one");
        }
        return marked.stream().findFirst().map(found -> new Values.Call<>(found, parameters(found, "the constructor of " + type.getSimpleName())));
    }

    /** Fields and then methods, a superclass's before its subclass's. */
    List<Assignment> members() {
        List<Assignment> assignments = new ArrayList<>();
        Set<String> overridden = new HashSet<>();
        for (Class<?> owner = type; owner != null && owner != Object.class; owner = owner.getSuperclass()) {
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
                        && (Modifier.isPrivate(method.getModifiers()) || overridden.add(method.getName() + Arrays.toString(method.getParameterTypes())));
                if (visible && isMarked(method, label)) {
                    List<Supply> arguments = parameters(method, label);
                    own.add(new Assignment("injecting " + label, true, (target, context) -> Reflection.invoke(method, target, Values.get(arguments, context))));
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
        Supply supply = bind(new InjectionPoint(label, field.getType(), List.of(field.getAnnotations())));
        field.trySetAccessible();
        return new Assignment("injecting " + label, true, (target, context) -> field.set(target, supply.get(context)));
    }

    private List<Supply> parameters(Executable executable, String label) {
        List<Supply> supplies = new ArrayList<>();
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
        for (Annotation annotation : member.getAnnotations()) {
            Class<? extends Annotation> kind = annotation.annotationType();
            if (kind.getName().equals("javax.inject.Inject")) {
                problems.accept(label + " has javax.inject.Inject; use jakarta.inject.Inject");
            } else if (kind.getName().equals(Inject.class.getName())) {
                problems.accept(label + " has the archive's own copy of @Inject; take jakarta.inject out of the archive");
            } else if (kind == Multiplexed.class) {
                problems.accept(label + " has @Multiplexed but no jakarta.inject.Inject; add it");
            }
        }
        return false;
    }

    private Supply bind(InjectionPoint point) {
        List<ResourceKind> kinds = KINDS.stream().filter(kind -> point.qualifier(kind.qualifier()).isPresent()).toList();
        try {
            if (kinds.size() != 1) {
                throw new WiringException(KINDS.stream().map(ResourceKind::usage).collect(Collectors.joining(" or ", "it needs one qualifier: ", "")));
            }
            Binding binding = kinds.get(0).bind(point);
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
