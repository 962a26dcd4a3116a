package io.trunkline.kernel.internal.deploy;

import io.trunkline.kernel.internal.lifecycle.Bean;
import io.trunkline.kernel.internal.lifecycle.EventLoop;
import io.trunkline.kernel.internal.lifecycle.LifecycleContext;
import io.trunkline.kernel.internal.lifecycle.LifecyclePlan;
import io.trunkline.kernel.internal.lifecycle.Sequencer;
import io.trunkline.kernel.spi.content.DeploymentContent;
import io.trunkline.kernel.spi.descriptor.DependencyOrder;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerDelegate;
import javax.management.NotificationListener;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what runs in step with what is wanted. Requests only record a wish; after each event on the loop, a review
 * swaps the versions that are ready, makes a plan and moves towards it. So nothing waits for anything else's turn.
 */
public final class Deployer {
    private record Waiter(Set<String> names, CompletableFuture<Map<String, DeploymentReport>> settled) {}

    private final MBeanServer server;
    private final DeploymentModules modules;
    private final String votersAdvice;
    private final EventLoop loop = new EventLoop(this::review);
    private final Sequencer sequencer = new Sequencer(loop);
    private final DeploymentReports board = new DeploymentReports();
    private final NotificationListener registrations = (notification, handback) -> loop.wake();
    private final LifecycleCommands operator = new LifecycleCommands(this);
    private final LifecycleContext engine;
    private final Linker linker;

    // Owned by the loop.
    private final Map<String, Deployment> deployments = new TreeMap<>();
    private final List<DeploymentVersion> installOrder = new ArrayList<>();
    private final List<Waiter> waiters = new ArrayList<>();
    private long lastSwap;
    private boolean closing;

    public Deployer(
            MBeanServer server,
            DeploymentModules modules,
            @Nullable NodeRuntime runtime,
            Duration lifecycleTimeout,
            String votersAdvice) {
        this.votersAdvice = votersAdvice;
        this.server = server;
        this.modules = modules;
        this.engine = new LifecycleContext(loop, server, runtime, operator::perform, lifecycleTimeout);
        this.linker = new Linker(deployments, modules, engine);
        try {
            // An MBean may depend on one that somebody else registers.
            server.addNotificationListener(MBeanServerDelegate.DELEGATE_NAME, registrations, null, null);
        } catch (InstanceNotFoundException e) {
            throw new IllegalStateException("the MBean server has no delegate", e);
        }
    }

    public DeploymentReports board() {
        return board;
    }

    public LifecycleCommands operator() {
        return operator;
    }

    /** Takes everything down, and ends the kernel's threads. */
    public void close() {
        submit(() -> {
                    closing = true;
                    sequencer.beginShutdown();
                    return accept(deployments.keySet().stream()
                            .<FileChange>map(FileChange.Removed::new)
                            .toList());
                })
                .join();
        try {
            server.removeNotificationListener(MBeanServerDelegate.DELEGATE_NAME, registrations);
        } catch (JMException e) {
            throw new IllegalStateException("the MBean server has lost the kernel's listener", e);
        } finally {
            engine.close();
        }
    }

    /** Applies changes together, and completes with the reports of the moment when they have settled. */
    CompletableFuture<Map<String, DeploymentReport>> apply(List<FileChange> changes) {
        return submit(() -> accept(changes));
    }

    /** Adds or replaces deployments as one batch, and completes with the reports of the moment when they have settled. */
    public CompletableFuture<Map<String, DeploymentReport>> put(List<DeploymentContent> contents) {
        return apply(contents.stream().<FileChange>map(FileChange.Read::new).toList());
    }

    /** Completes when a deployment's MBeans are gone. */
    public CompletableFuture<?> remove(String name) {
        return apply(List.of(new FileChange.Removed(name)));
    }

    /** The object behind a deployed MBean. */
    public Optional<Object> objectOf(ObjectName name) {
        return engine.objectOf(name);
    }

    /** Why content would be refused, if it would. */
    Optional<String> objection(DeploymentContent content) {
        return loop.ask(() -> linker.objection(content));
    }

    /** Runs a request on the loop, and completes when the deployments it names, and their dependents, have settled. */
    CompletableFuture<Map<String, DeploymentReport>> submit(Supplier<Set<String>> request) {
        return loop.ask(() -> {
            if (closing) {
                throw EventLoop.closed();
            }
            Waiter waiter = new Waiter(request.get(), new CompletableFuture<>());
            waiters.add(waiter);
            return waiter.settled();
        });
    }

    <T> T ask(Supplier<T> question) {
        return loop.ask(question);
    }

    /** On the loop only. */
    Map<String, Deployment> deployments() {
        return deployments;
    }

    /** On the loop only. */
    LifecyclePlan plan() {
        return new LifecyclePlan(
                installOrder.stream().flatMap(unit -> unit.beans().stream()).toList(),
                server::isRegistered,
                votersAdvice);
    }

    private Set<String> accept(List<FileChange> changes) {
        Map<String, @Nullable DeploymentVersion> before = new HashMap<>();
        deployments.forEach((name, deployment) -> before.put(name, deployment.latest));
        Set<String> touched = new HashSet<>();
        for (FileChange change : changes) {
            deployments.computeIfAbsent(change.name(), Deployment::new).accept(change);
            touched.add(change.name());
        }
        linker.linkAll();
        lastSwap++;
        LifecyclePlan plan = plan();
        for (Deployment deployment : deployments.values()) {
            if (deployment.latest != before.get(deployment.name)) {
                touched.add(deployment.name);
                deployment.swap = lastSwap;
                retire(deployment, plan);
            }
        }
        return touched;
    }

    private static void retire(Deployment deployment, LifecyclePlan plan) {
        if (deployment.installed != null) {
            deployment.installed.group.retire();
            for (Bean dependent : plan.withDependents(deployment.beans())) {
                deployment.beans().forEach(bean -> dependent.release(bean.name()));
            }
        }
    }

    private void review() {
        deployments.values().stream()
                .filter(Deployment::awaitsSwap)
                .collect(Collectors.groupingBy(deployment -> deployment.swap, TreeMap::new, Collectors.toList()))
                .values()
                .forEach(this::swapIfReady);
        deployments.values().forEach(deployment -> deployment.dropOldVersions(modules));
        deployments.values().removeIf(deployment -> deployment.removed && deployment.installed == null);
        LifecyclePlan plan = plan();
        sequencer.advance(plan);
        board.publish(deployments.values(), plan, closing);
        for (Waiter waiter : List.copyOf(waiters)) {
            if (isSettled(waiter.names(), plan)) {
                waiters.remove(waiter);
                waiter.settled().complete(board.reports());
            }
        }
    }

    /** Waiting until all the old versions and their dependents are down lets the new ones come up as one batch. */
    private void swapIfReady(List<Deployment> changed) {
        List<DeploymentVersion> outgoing = changed.stream()
                .flatMap(each -> Stream.ofNullable(each.installed))
                .toList();
        List<DeploymentVersion> incoming =
                changed.stream().flatMap(each -> Stream.ofNullable(each.latest)).toList();
        LifecyclePlan plan = plan();
        if (!plan.withDependents(beansOf(outgoing)).stream().allMatch(Bean::isAtRest)) {
            return;
        }
        // Every sweep is begun, not only those up to the first that is unfinished.
        List<DeploymentVersion> swept =
                outgoing.stream().filter(unit -> unit.sweep(engine, server)).toList();
        Set<Bean> leaving = Set.copyOf(beansOf(outgoing));
        boolean namesAreFree = beansOf(incoming).stream()
                .flatMap(bean -> plan.bean(bean.name()).stream())
                .allMatch(leaving::contains);
        if (swept.size() < outgoing.size() || !namesAreFree) {
            return;
        }
        installOrder.removeAll(outgoing);
        installOrder.addAll(new DependencyOrder<>(incoming, unit -> unit.links.values()).sorted());
        for (Deployment deployment : changed) {
            deployment.installed = deployment.latest;
            board.forget(deployment.name);
        }
        plan().withDependents(beansOf(incoming)).forEach(bean -> bean.group().forgive());
    }

    private boolean isSettled(Set<String> names, LifecyclePlan plan) {
        List<Deployment> named = names.stream()
                .flatMap(name -> Stream.ofNullable(deployments.get(name)))
                .toList();
        List<Bean> beans = named.stream()
                .flatMap(deployment -> deployment.beans().stream())
                .toList();
        return named.stream().noneMatch(Deployment::awaitsSwap)
                && plan.withDependents(beans).stream().allMatch(plan::isSettled);
    }

    private static List<Bean> beansOf(List<DeploymentVersion> units) {
        return units.stream().flatMap(unit -> unit.beans().stream()).toList();
    }
}
