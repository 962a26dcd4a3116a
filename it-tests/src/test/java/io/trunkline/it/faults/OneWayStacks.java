package io.trunkline.it.faults;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.Trunkline;
import io.trunkline.mux.JChannelFactory;
import io.trunkline.mux.MuxChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jgroups.Address;
import org.jgroups.JChannel;
import org.jgroups.Receiver;
import org.jgroups.View;
import org.jgroups.ViewId;
import org.jgroups.protocols.DISCARD;

/**
 * Groups in one JVM, on the shipped stacks, each of which loses messages one way. Unlike a lost packet, a message that
 * DISCARD drops leaves the other direction of its connection working.
 */
final class OneWayStacks implements Sandbox.Script {
    private static final int GROUPS_AT_ONCE = 12;
    private static final Duration SEVERAL_MERGE_CHECKS = Duration.ofSeconds(4);
    private static final Map<String, Integer> PORTS = Map.of("tcp", 7800, "tcp-nio", 7810, "udp", 7820);
    private static final Logger ROOT_LOG = Logger.getLogger("");

    private final AtomicInteger groups = new AtomicInteger();

    /** The arguments are the size of the groups, and whether every stack gets every cut. */
    @Override
    public void play(Network network, List<String> arguments) throws Exception {
        ROOT_LOG.setLevel(Level.SEVERE);
        int size = Integer.parseInt(arguments.get(0));
        List<Callable<String>> cases = new ArrayList<>();
        for (String stack : PORTS.keySet()) {
            List<OneWayCut> cuts = stack.equals("tcp") || Boolean.parseBoolean(arguments.get(1))
                    ? OneWayCut.all(size)
                    : List.of(OneWayCut.between(0, 1), OneWayCut.between(2, 1));
            cuts.forEach(cut -> cases.add(() -> attempt(stack, size, cut)));
        }
        ExecutorService pool = Executors.newFixedThreadPool(GROUPS_AT_ONCE);
        List<Throwable> failures = new ArrayList<>();
        for (Future<String> outcome : pool.invokeAll(cases)) {
            try {
                Trial.say(outcome.get());
            } catch (ExecutionException e) {
                failures.add(e.getCause());
            }
        }
        assertThat(failures)
                .extracting(Throwable::toString)
                .as("of %d cases", cases.size())
                .isEmpty();
    }

    private String attempt(String stack, int size, OneWayCut cut) throws Exception {
        int offset = 30 * groups.getAndIncrement();
        Path file = stackFile(stack, offset, size);
        List<JChannelFactory> factories = new ArrayList<>();
        try {
            List<MuxChannel> services = new ArrayList<>();
            for (int i = 0; i < size; i++) {
                var factory = new JChannelFactory();
                factories.add(factory);
                factory.setMultiplexerConfig(file.toString());
                factory.setNodeName(Character.toString('A' + i));
                factory.setPortOffset(offset + i);
                factory.start();
                services.add(factory.createMultiplexerChannel(stack, "service"));
                services.get(i).setReceiver(new Receiver() {});
                services.get(i).connect();
            }
            return stack + " " + cut + " settled on " + cutAndHeal(services, cut);
        } catch (Exception | AssertionError e) {
            throw new AssertionError(stack + " " + cut + ": " + e.getMessage(), e);
        } finally {
            factories.forEach(JChannelFactory::close);
            Files.delete(file);
        }
    }

    private static List<View> cutAndHeal(List<MuxChannel> services, OneWayCut cut) {
        List<JChannel> members = new ArrayList<>();
        services.forEach(service -> members.add(service.getProtocolStack().getChannel()));
        awaitOneView(services, members);
        List<Address> view = members.get(0).getView().getMembers();
        members.sort(Comparator.comparing(member -> view.indexOf(member.getAddress())));

        cut.receivers(members).forEach(member -> cut.senders(view).forEach(filter(member)::addIgnoreMember));
        eventually().untilAsserted(() -> {
            for (JChannel member : members) {
                View own = member.getView();
                assertThat(cut.spares(own.getMembers(), view))
                        .as("%s can all talk", own)
                        .isTrue();
                for (Address other : own) {
                    assertThat(members.get(view.indexOf(other)).getView().getViewId())
                            .isEqualTo(own.getViewId());
                }
            }
        });
        eventually().during(SEVERAL_MERGE_CHECKS).until(new Unchanged<>(() -> viewIds(members)));
        List<View> settled = members.stream().map(JChannel::getView).distinct().toList();
        assertThat(settled).allMatch(own -> cut.spares(own.getMembers(), view)).hasSize(2);

        members.forEach(member -> filter(member).resetIgnoredMembers());
        awaitOneView(services, members);
        return settled;
    }

    private static void awaitOneView(List<MuxChannel> services, List<JChannel> members) {
        eventually().untilAsserted(() -> {
            assertThat(viewIds(members)).containsOnly(members.get(0).getView().getViewId());
            assertThat(services).allMatch(service -> service.getView().size() == members.size());
        });
    }

    private static List<ViewId> viewIds(List<JChannel> members) {
        return members.stream().map(member -> member.getView().getViewId()).toList();
    }

    private static DISCARD filter(JChannel member) {
        return member.getProtocolStack().findProtocol(DISCARD.class);
    }

    /** The namespace is this JVM's own, so every port is free. */
    private static Path stackFile(String stack, int offset, int size) throws Exception {
        String seeds = IntStream.range(0, size)
                .mapToObj(i -> "127.0.0.1[" + (PORTS.get(stack) + offset + i) + "]")
                .collect(Collectors.joining(","));
        String xml = Files.readString(Trunkline.CHECKOUT.resolve("conf/stacks.xml"))
                .replaceAll("<([\\w.]*SeedDiscovery|TCPPING|PING)", "<DISCARD/>$0")
                .replaceAll("initial_hosts=\"[^\"]*\"", "initial_hosts=\"" + seeds + "\"")
                .replace("multicast.port:47820", "multicast.port:" + (20_000 + offset))
                .replace("failure.timeout:10s", "failure.timeout:3s")
                .replace("failure.interval:2s", "failure.interval:500ms")
                .replace("merge.min:2s", "merge.min:300ms")
                .replace("merge.max:4s", "merge.max:600ms");
        return Files.writeString(Files.createTempFile("stacks", ".xml"), xml);
    }
}
