package io.trunkline.kernel.internal.deploy;

import io.trunkline.kernel.internal.lifecycle.BeanGroup;
import io.trunkline.kernel.internal.lifecycle.LifecycleContext;
import io.trunkline.kernel.internal.lifecycle.MBeanIntrospection;
import io.trunkline.kernel.internal.wiring.Blueprint;
import io.trunkline.kernel.spi.DeploymentException;
import io.trunkline.kernel.spi.DeploymentState;
import io.trunkline.kernel.spi.content.DeploymentContent;
import io.trunkline.kernel.spi.content.ModuleImport;
import io.trunkline.kernel.spi.descriptor.BeanSpec;
import io.trunkline.kernel.spi.descriptor.DependencyOrder;
import io.trunkline.kernel.spi.descriptor.DescriptorFindings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Loads candidates against the latest versions of the other deployments. Nothing that runs is touched. */
final class Linker {
    private final Map<String, Deployment> deployments;
    private final DeploymentModules modules;
    private final LifecycleContext engine;

    Linker(Map<String, Deployment> deployments, DeploymentModules modules, LifecycleContext engine) {
        this.deployments = deployments;
        this.modules = modules;
        this.engine = engine;
    }

    /** Loads every candidate that can be, and loads again each archive whose classes come from a replaced one. */
    void linkAll() {
        boolean changed = true;
        while (changed) {
            changed = false;
            for (Deployment deployment : deployments.values()) {
                changed |= link(deployment);
            }
        }
    }

    /** Why content would be refused, if it would. A first version that must wait for another archive is not. */
    Optional<String> objection(DeploymentContent content) {
        Optional<LoadProblem> obstacle = load(content, unit -> modules.unload(unit.loaded));
        return obstacle.filter(found -> found.state() == DeploymentState.FAILED || latest(content.name()) != null)
                .map(LoadProblem::problem);
    }

    private boolean link(Deployment deployment) {
        DeploymentVersion before = deployment.latest;
        if (before != null && !before.links.equals(links(before.content))) {
            deployment.latest = null;
            deployment.candidate = Objects.requireNonNullElse(deployment.candidate, before.content);
        }
        if (deployment.candidate != null) {
            deployment.unloadable =
                    load(deployment.candidate, deployment::loaded).orElse(null);
        }
        return deployment.latest != before;
    }

    private Optional<LoadProblem> load(DeploymentContent content, Consumer<DeploymentVersion> onLoaded) {
        Map<String, DeploymentVersion> links = links(content);
        Optional<LoadProblem> obstacle = cycle(content).or(() -> missingArchives(content, links));
        if (obstacle.isEmpty()) {
            try {
                onLoaded.accept(load(content, links));
            } catch (DeploymentException e) {
                return Optional.of(LoadProblem.failed(String.valueOf(e.getMessage())));
            }
        }
        return obstacle;
    }

    private DeploymentVersion load(DeploymentContent content, Map<String, DeploymentVersion> links)
            throws DeploymentException {
        Map<String, DeploymentModules.Loaded> linkedModules = new HashMap<>();
        links.forEach((name, unit) -> linkedModules.put(name, unit.loaded));
        DeploymentModules.Loaded loaded = modules.load(content, linkedModules);
        ClassLoader loader = loaded.loader();
        DescriptorFindings findings = new DescriptorFindings();
        checkAgainstDeployed(content, findings);
        List<Blueprint> blueprints = new ArrayList<>();
        for (BeanSpec spec : content.beans()) {
            Blueprint.of(spec, loader, findings).ifPresent(blueprint -> {
                blueprints.add(blueprint);
                if (!MBeanIntrospection.isMBean(blueprint.type())) {
                    findings.note(
                            spec.where(),
                            spec.code() + " implements no MBean interface, so JMX shows only its lifecycle operations");
                }
            });
        }
        if (!findings.problems().isEmpty()) {
            modules.unload(loaded);
        }
        findings.requireNoProblems();
        List<String> notes = Stream.concat(content.notes().stream(), findings.notes().stream())
                .toList();
        return new DeploymentVersion(content, loaded, links, new BeanGroup(engine, loader, blueprints), notes);
    }

    private void checkAgainstDeployed(DeploymentContent content, DescriptorFindings findings) {
        DeploymentVersion previous = latest(content.name());
        if (previous != null && !previous.beans().isEmpty() && !content.described()) {
            findings.problem(
                    content.name(), "the descriptor is missing; to turn the archive into a library, undeploy it first");
        }
        Map<ObjectName, String> taken = new HashMap<>();
        for (Deployment other : deployments.values()) {
            if (other.latest != null && !other.name.equals(content.name())) {
                other.latest.beans().forEach(bean -> taken.put(bean.name(), other.name));
            }
        }
        for (BeanSpec spec : content.beans()) {
            if (taken.containsKey(spec.name())) {
                findings.problem(
                        spec.where(),
                        "%s is already deployed by %s; rename the MBean, or undeploy that"
                                .formatted(spec.name(), taken.get(spec.name())));
            }
        }
    }

    private Map<String, DeploymentVersion> links(DeploymentContent content) {
        Map<String, DeploymentVersion> links = new HashMap<>();
        for (String name : importedArchives(content)) {
            DeploymentVersion unit = latest(name);
            if (unit != null) {
                links.put(name, unit);
            }
        }
        return links;
    }

    private Optional<LoadProblem> missingArchives(DeploymentContent content, Map<String, DeploymentVersion> links) {
        List<String> waits = content.imports().stream()
                .filter(wanted -> wanted.isArchive() && !wanted.optional() && !links.containsKey(wanted.name()))
                .map(wanted -> "%s waits for %s, which its manifest names under Dependencies:"
                        .formatted(content.name(), wanted.name()))
                .toList();
        return waits.isEmpty() ? Optional.empty() : Optional.of(LoadProblem.waiting(String.join("\n", waits)));
    }

    private Optional<LoadProblem> cycle(DeploymentContent content) {
        Map<String, List<String>> imports = new LinkedHashMap<>();
        imports.put(content.name(), importedArchives(content));
        for (Deployment other : deployments.values()) {
            DeploymentContent known = other.latest != null ? other.latest.content : other.candidate;
            if (known != null) {
                imports.putIfAbsent(other.name, importedArchives(known));
            }
        }
        return new DependencyOrder<>(imports.keySet(), name -> imports.getOrDefault(name, List.of()))
                .cycles().stream()
                        .filter(cycle -> cycle.contains(content.name()))
                        .findFirst()
                        .map(cycle -> LoadProblem.failed(DependencyOrder.describe(cycle)));
    }

    private static List<String> importedArchives(DeploymentContent content) {
        return content.imports().stream()
                .filter(ModuleImport::isArchive)
                .map(ModuleImport::name)
                .toList();
    }

    private @Nullable DeploymentVersion latest(String name) {
        Deployment deployment = deployments.get(name);
        return deployment == null ? null : deployment.latest;
    }
}
