package io.trunkline.kernel.internal.wiring;

import io.trunkline.base.spi.reflection.Reflection;
import io.trunkline.kernel.internal.wiring.InjectionPoint.Binding;
import io.trunkline.kernel.spi.BeanFailure;
import io.trunkline.kernel.spi.WiringException;
import io.trunkline.kernel.spi.descriptor.BeanSpec;
import io.trunkline.kernel.spi.descriptor.BeanSpec.Setting;
import io.trunkline.kernel.spi.descriptor.DescriptorFindings;
import io.trunkline.mux.JChannelFactory;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.management.ObjectName;

/** How to build one MBean. Making a blueprint loads its class but runs none of its code. */
public final class Blueprint {
    private final BeanSpec spec;
    private final ValueConverter.Call<Constructor<?>> constructor;
    private final boolean reusable;
    private final Optional<SingletonSpec> singleton;
    private final List<Assignment> assignments = new ArrayList<>();
    private final Set<ObjectName> dependencies = new LinkedHashSet<>();
    private final Set<ObjectName> pinned = new HashSet<>();

    private Blueprint(BeanSpec spec, ValueConverter values, DescriptorFindings findings) {
        this.spec = spec;
        Class<?> type = load(spec, values, findings);
        Injections injections = new Injections(type, problem -> findings.problem(spec.where(), problem));
        assignments.addAll(injections.members());
        for (Setting setting : spec.settings()) {
            try {
                assignments.add(AttributeSetters.assignment(setting, type, values));
                pinned.addAll(setting.value().dependencies());
            } catch (WiringException e) {
                findings.problem(setting.where(), "attribute " + setting.name() + ": " + e.getMessage());
            }
        }
        int memberBindings = injections.bindings().size();
        Optional<ValueConverter.Call<Constructor<?>>> injected = injections.constructor();
        if (injected.isPresent() && !spec.arguments().isEmpty()) {
            throw new WiringException(type.getName() + " has an @Inject constructor, so it takes no <constructor>");
        }
        constructor = injected.orElseGet(() ->
                values.choose(List.of(type.getConstructors()), spec.arguments(), "constructor of " + type.getName()));
        List<ObjectName> passedIn = spec.arguments().stream()
                .flatMap(argument -> argument.value().dependencies().stream())
                .toList();
        reusable = passedIn.isEmpty() && injections.bindings().size() == memberBindings;
        pinned.addAll(passedIn);
        dependencies.addAll(spec.dependencies());
        for (Binding binding : injections.bindings()) {
            dependencies.addAll(binding.providers());
            if (binding.pinsProvider()) {
                pinned.addAll(binding.providers());
            }
        }
        singleton = SingletonSpec.of(spec, type, injections.hasCoordination());
        if (singleton.isPresent() || dependencies.contains(VoterDependencies.COORDINATION)) {
            dependencies.addAll(VoterDependencies.addedTo(Set.of()));
        }
    }

    /** Fits a descriptor entry to its class. The result is of use only if no problem was reported. */
    public static Optional<Blueprint> of(BeanSpec spec, ClassLoader loader, DescriptorFindings findings) {
        try {
            return Optional.of(new Blueprint(spec, new ValueConverter(loader), findings));
        } catch (WiringException e) {
            findings.problem(spec.where(), String.valueOf(e.getMessage()));
        } catch (LinkageError | RuntimeException e) {
            findings.problem(spec.where(), "class " + spec.code() + " cannot be loaded: " + BeanFailure.describe(e));
        }
        return Optional.empty();
    }

    private static Class<?> load(BeanSpec spec, ValueConverter values, DescriptorFindings findings) {
        Class<?> type;
        try {
            type = values.type(spec.code());
        } catch (WiringException e) {
            if (!spec.code().endsWith(JChannelFactory.class.getSimpleName())) {
                throw e;
            }
            findings.note(spec.where(), spec.code() + " is read as " + JChannelFactory.class.getName());
            return JChannelFactory.class;
        }
        if (Modifier.isAbstract(type.getModifiers())) {
            throw new WiringException(
                    type.getName() + " is abstract or an interface; name the class that implements it");
        }
        return type;
    }

    public BeanSpec spec() {
        return spec;
    }

    public Class<?> type() {
        return constructor.target().getDeclaringClass();
    }

    public Optional<SingletonSpec> singleton() {
        return singleton;
    }

    /** The MBeans that the descriptor names, and those that injection or being a singleton implies. */
    public Set<ObjectName> dependencies() {
        return dependencies;
    }

    /** Whether an instance may hold objects of another MBean, and so must go when that one is undeployed. */
    public boolean pins(ObjectName other) {
        return pinned.contains(other);
    }

    /** Whether an instance can be created again; one that got a dependency through its constructor cannot. */
    public boolean isReusable() {
        return reusable;
    }

    public Object construct(BeanContext context) throws BeanFailure {
        try {
            return Reflection.construct(constructor.target(), ValueConverter.get(constructor.arguments(), context));
        } catch (Exception | LinkageError e) {
            throw new BeanFailure("the constructor", e);
        }
    }

    /** Injects an instance and sets its attributes; after the first time, only what comes from other MBeans. */
    public void configure(Object instance, BeanContext context, boolean firstTime) throws BeanFailure {
        for (Assignment assignment : assignments) {
            if (firstTime || assignment.renewed()) {
                try {
                    assignment.action().apply(instance, context);
                } catch (Exception | LinkageError e) {
                    throw new BeanFailure(assignment.label(), e);
                }
            }
        }
    }
}
