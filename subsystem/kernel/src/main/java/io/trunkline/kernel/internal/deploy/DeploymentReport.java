package io.trunkline.kernel.internal.deploy;

import io.trunkline.kernel.internal.lifecycle.Bean;
import io.trunkline.kernel.internal.lifecycle.BeanGroup;
import io.trunkline.kernel.internal.lifecycle.LifecycleLevel;
import io.trunkline.kernel.internal.lifecycle.LifecyclePlan;
import io.trunkline.kernel.spi.DeploymentState;
import io.trunkline.kernel.spi.DeploymentStatus;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A deployment at one moment, for any thread to read.
 *
 * @param status its state and problem
 * @param mbeans the names of its MBeans
 * @param notes what was translated or ignored in it
 */
public record DeploymentReport(DeploymentStatus status, List<String> mbeans, List<String> notes) {
    static DeploymentReport of(Deployment deployment, LifecyclePlan plan) {
        DeploymentVersion unit = deployment.installed;
        List<String> mbeans =
                deployment.beans().stream().map(bean -> bean.name().toString()).toList();
        return new DeploymentReport(
                status(deployment, plan), mbeans, unit != null ? unit.notes : candidateNotes(deployment));
    }

    /** An ignored form, such as a class path, is often why a file does not load. */
    private static List<String> candidateNotes(Deployment deployment) {
        return deployment.candidate == null ? List.of() : deployment.candidate.notes();
    }

    private static DeploymentStatus status(Deployment deployment, LifecyclePlan plan) {
        String name = deployment.name;
        LoadProblem obstacle = deployment.unreadable != null ? deployment.unreadable : deployment.unloadable;
        if (deployment.awaitsSwap()) {
            return new DeploymentStatus(name, DeploymentState.WAITING, name + " waits for old MBeans to stop", null);
        }
        if (deployment.installed == null) {
            LoadProblem reason = Objects.requireNonNull(obstacle);
            return new DeploymentStatus(name, reason.state(), reason.problem(), null);
        }
        DeploymentStatus own = status(name, deployment.installed.group, plan);
        if (obstacle == null) {
            return own;
        }
        String refusal = "the previous version stays, as the new one cannot be used: " + obstacle.problem();
        return new DeploymentStatus(name, own.state(), (own.problem() + "\n" + refusal).strip(), own.cause());
    }

    private static DeploymentStatus status(String name, BeanGroup group, LifecyclePlan plan) {
        BeanGroup.Failure failure = group.failure();
        if (failure != null) {
            return new DeploymentStatus(name, DeploymentState.FAILED, failure.problem(), failure.cause());
        }
        String cycles = lines(group, bean -> plan.cycle(bean).stream());
        if (!cycles.isEmpty()) {
            return new DeploymentStatus(name, DeploymentState.FAILED, cycles, null);
        }
        String stopped = lines(
                group,
                bean -> bean.limit() == LifecycleLevel.STARTED
                        ? Stream.empty()
                        : Stream.of(bean.name() + " was stopped; start() brings it back"));
        if (!stopped.isEmpty()) {
            return new DeploymentStatus(name, DeploymentState.STOPPED, stopped, null);
        }
        String waits = lines(group, bean -> plan.waits(bean).stream());
        if (waits.isEmpty()) {
            waits = lines(
                    group,
                    bean -> bean.level() == LifecycleLevel.STARTED
                            ? Stream.empty()
                            : Stream.of(bean.name() + " is starting"));
        }
        return new DeploymentStatus(
                name, waits.isEmpty() ? DeploymentState.STARTED : DeploymentState.WAITING, waits, null);
    }

    private static String lines(BeanGroup group, Function<Bean, Stream<String>> perBean) {
        return group.beans().stream().flatMap(perBean).distinct().collect(Collectors.joining("\n"));
    }
}
