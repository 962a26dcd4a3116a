package io.trunkline.kernel.internal.deploy;

import io.trunkline.base.spi.xml.Suggestions;
import io.trunkline.kernel.internal.lifecycle.Bean;
import io.trunkline.kernel.internal.lifecycle.LifecycleCall;
import io.trunkline.kernel.internal.lifecycle.LifecycleLevel;
import io.trunkline.kernel.internal.lifecycle.LifecycleOperation;
import io.trunkline.kernel.internal.lifecycle.LifecyclePlan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.management.ObjectName;

/** What an operator can do to running MBeans. Each method returns when the result has settled. */
public final class LifecycleCommands {
    private final Deployer deployer;

    LifecycleCommands(Deployer deployer) {
        this.deployer = deployer;
    }

    /** Starts or stops all the MBeans of a deployment. */
    public void perform(String deploymentName, LifecycleOperation operation) {
        perform(() -> deployment(deploymentName), Deployment::beans, operation);
    }

    /** The running MBeans that stopping this MBean would take down, in that order, itself included. */
    public List<String> previewStop(ObjectName name) {
        return deployer.ask(() -> preview(beans(owner(name), name)));
    }

    /** The same for all the MBeans of a deployment. */
    public List<String> previewStop(String deploymentName) {
        return deployer.ask(() -> preview(deployment(deploymentName).beans()));
    }

    /** The MBeans that starting a deployment would bring up, in that order. */
    public List<String> previewStart(String deploymentName) {
        return deployer.ask(
                () -> deployer.plan().startable(deployment(deploymentName).beans()).stream()
                        .map(bean -> bean.name().toString())
                        .toList());
    }

    /** What every installed deployment needs. */
    public List<Dependency> dependencies() {
        return deployer.ask(() -> {
            LifecyclePlan plan = deployer.plan();
            Map<ObjectName, String> providers = new HashMap<>();
            Collection<Deployment> all = deployer.deployments().values();
            all.forEach(it -> it.beans().forEach(bean -> providers.put(bean.name(), it.name)));
            return all.stream()
                    .flatMap(it -> needs(it, plan, providers).stream())
                    .toList();
        });
    }

    private static List<Dependency> needs(
            Deployment deployment, LifecyclePlan plan, Map<ObjectName, String> providers) {
        List<Dependency> needs = new ArrayList<>();
        if (deployment.installed != null) {
            for (String archive : deployment.installed.links.keySet()) {
                needs.add(new Dependency(deployment.name, "", archive, archive, ""));
            }
        }
        for (Bean bean : deployment.beans()) {
            for (ObjectName name : bean.dependencies()) {
                needs.add(new Dependency(
                        deployment.name,
                        bean.name().toString(),
                        name.toString(),
                        providers.getOrDefault(name, ""),
                        plan.unmet(bean).getOrDefault(name, "")));
            }
        }
        return needs;
    }

    void perform(ObjectName name, LifecycleOperation operation) {
        perform(() -> owner(name), deployment -> beans(deployment, name), operation);
    }

    private void perform(
            Supplier<Deployment> lookup, Function<Deployment, List<Bean>> selection, LifecycleOperation operation) {
        boolean upwards = operation == LifecycleOperation.CREATE || operation == LifecycleOperation.START;
        CompletableFuture<Map<String, DeploymentReport>> settled = deployer.submit(() -> {
            Deployment deployment = lookup.get();
            List<Bean> beans = selection.apply(deployment);
            beans.forEach(bean -> bean.request(operation));
            if (upwards) {
                deployer.plan().withDependents(beans).forEach(bean -> bean.group()
                        .forgive());
            }
            return Set.of(deployment.name);
        });
        if (LifecycleCall.isCurrentThread()) {
            return;
        }
        settled.join();
        if (upwards) {
            LifecycleLevel goal =
                    operation == LifecycleOperation.START ? LifecycleLevel.STARTED : LifecycleLevel.CREATED;
            deployer.ask(() -> shortfall(lookup.get(), selection, goal)).ifPresent(problem -> {
                throw new IllegalStateException(problem);
            });
        }
    }

    private Optional<String> shortfall(
            Deployment deployment, Function<Deployment, List<Bean>> selection, LifecycleLevel goal) {
        LifecyclePlan plan = deployer.plan();
        List<Bean> beans = selection.apply(deployment);
        if (deployment.installed != null
                && beans.stream().allMatch(bean -> bean.level().compareTo(goal) >= 0)) {
            return Optional.empty();
        }
        return Optional.of(DeploymentReport.of(deployment, plan).status().problem());
    }

    private List<String> preview(List<Bean> beans) {
        List<String> names = new ArrayList<>();
        for (Bean bean : deployer.plan().withDependents(beans)) {
            if (bean.level() != LifecycleLevel.DOWN) {
                names.add(0, bean.name().toString());
            }
        }
        return names;
    }

    private Deployment deployment(String name) {
        Deployment deployment = deployer.deployments().get(name);
        if (deployment == null) {
            throw new IllegalArgumentException(name + " is no longer deployed");
        }
        return deployment;
    }

    private Deployment owner(ObjectName name) {
        Collection<Deployment> all = deployer.deployments().values();
        return all.stream()
                .filter(deployment -> !beans(deployment, name).isEmpty())
                .findFirst()
                .orElseThrow(() -> {
                    List<String> known = all.stream()
                            .flatMap(deployment -> deployment.beans().stream())
                            .map(bean -> bean.name().toString())
                            .toList();
                    return new IllegalArgumentException(
                            "no deployment has the MBean " + name + Suggestions.didYouMean(name.toString(), known));
                });
    }

    private static List<Bean> beans(Deployment deployment, ObjectName name) {
        return deployment.beans().stream()
                .filter(bean -> bean.name().equals(name))
                .toList();
    }
}
