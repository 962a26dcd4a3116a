package io.trunkline.management.spi.health;

import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.base.spi.threads.ThreadHeartbeat;
import io.trunkline.management.internal.jmx.MBeanReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** Says why a node should be given no clients. It reads only what MBeans keep at hand, and waits for no lane. */
public final class NodeReadiness {
    private static final List<String> OWN_DEPLOYMENTS = List.of("multiplexer-service.xml", "broker-service.xml");

    private static final String BROKER = "trunkline:type=Broker";
    private static final String REPLICATION = "trunkline:type=Replication";

    private final MBeanReader mbeans;
    private final Supplier<NodeHealth> life;
    private final LongSupplier nowNanos;

    public NodeReadiness(MBeanServer server, Supplier<NodeHealth> life) {
        this(server, life, System::nanoTime);
    }

    NodeReadiness(MBeanServer server, Supplier<NodeHealth> life, LongSupplier nowNanos) {
        this.nowNanos = nowNanos;
        this.mbeans = new MBeanReader(server);
        this.life = life;
    }

    public NodeHealth life() {
        return life.get();
    }

    /** Empty when the node is ready. */
    public List<String> problems() {
        NodeHealth now = life();
        if (now != NodeHealth.UP) {
            return List.of("the node is " + now.name().toLowerCase(Locale.ROOT));
        }
        List<String> problems = new ArrayList<>(failures());
        for (String file : OWN_DEPLOYMENTS) {
            String state = mbeans.text("trunkline:type=Deployment,name=" + file, "State");
            if (!state.isEmpty() && !state.equals("STARTED")) {
                problems.add(file + " is " + state + "; see 'trunkline status'");
            }
        }
        services()
                .filter(service -> is(service, "Connected", true) && is(service, "Ready", false))
                .map(service -> "the " + label(service) + " waits for its state")
                .sorted()
                .forEach(problems::add);
        return problems;
    }

    /** The problems that no operator has asked for, and that keep the node from its work. */
    public List<String> failures() {
        return Stream.concat(
                        Stream.of(mbeans.text(REPLICATION, "Problem"), mbeans.text(BROKER, "JournalFailure")),
                        stuckThreads().stream())
                .filter(text -> !text.isEmpty())
                .toList();
    }

    public List<String> stuckThreads() {
        return ThreadHeartbeat.problems(nowNanos.getAsLong());
    }

    /** What needs an operator, and leaves the node ready: its consumers are what drains a nearly full disk. */
    public List<String> alarms() {
        boolean fails = !mbeans.text(BROKER, "JournalFailure").isEmpty();
        Stream<String> disks =
                Stream.of(fails ? "" : mbeans.text(BROKER, "JournalProblem"), mbeans.text(REPLICATION, "DiskWarning"));
        List<String> splits = ofStacks(
                "SeparatedMembers", "the stack '%s' cannot merge with %s, since not all members can exchange messages");
        return Stream.of(disks, splits.stream(), stoppedServices())
                .flatMap(Function.identity())
                .filter(text -> !text.isEmpty())
                .toList();
    }

    /**
     * A message that stops one host stops them all, so failing a probe would take every node's broker out of service. The reason is
     * left out, since it can quote a message, and the probes need no password.
     */
    private Stream<String> stoppedServices() {
        return services()
                .filter(service ->
                        !mbeans.attribute(service, "StopReason").orElse("").equals(""))
                .map(service ->
                        "the ordered %s has stopped on this node; see 'trunkline status'".formatted(label(service)))
                .sorted();
    }

    private Stream<ObjectName> services() {
        return mbeans.ofMultiplexers("type=Service,stack=*,name=*").stream();
    }

    private static String label(ObjectName service) {
        return "service '%s' on stack '%s'"
                .formatted(ObjectNames.key(service, "name"), ObjectNames.key(service, "stack"));
    }

    /** These leave the node ready, or one frozen node would take all the others out of a load balancer. */
    public List<String> unreachableMembers() {
        return ofStacks("UnreachableMembers", "the stack '%s' cannot exchange messages with %s");
    }

    /** A sentence for each stack on which the attribute names members. */
    private List<String> ofStacks(String attribute, String sentence) {
        List<String> sentences = new ArrayList<>();
        for (ObjectName stack : mbeans.ofMultiplexers("type=Stack,name=*")) {
            if (mbeans.attribute(stack, attribute).orElse(null) instanceof String[] names && names.length > 0) {
                sentences.add(sentence.formatted(ObjectNames.key(stack, "name"), String.join(", ", names)));
            }
        }
        return sentences.stream().sorted().toList();
    }

    private boolean is(ObjectName service, String attribute, boolean value) {
        return mbeans.attribute(service, attribute).equals(Optional.of(value));
    }
}
