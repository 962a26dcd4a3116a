package io.trunkline.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.jgroups.BytesMessage;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.Receiver;
import org.jgroups.blocks.MessageDispatcher;
import org.jgroups.blocks.RequestOptions;
import org.jgroups.util.RspList;
import org.jspecify.annotations.Nullable;

/**
 * One member's process. It reads a command a line, answers each with a number, and ends with its input. Every
 * contender runs this same code on a {@link JChannel}.
 */
public final class Member {
    /** Marks an answer, since the JVM writes to the same stream. */
    static final String ANSWER = "answer ";

    private static final int CALL_BYTES = 100;
    private static final int LOAD_BYTES = 1_000;

    /** Enough to use up a lost member's credit in about a tenth of a second. */
    private static final int PACED_PER_MILLISECOND = 20;

    private final int index;
    private final Contender.Channels channels;
    private final Map<String, JChannel> services = new HashMap<>();
    private final Tally tally = new Tally();
    private @Nullable MessageDispatcher dispatcher;
    private @Nullable Future<Long> background;
    private volatile long busyUntilNanos = System.nanoTime();
    private long sent;

    private Member(int index, Contender.Channels channels) {
        this.index = index;
        this.channels = channels;
    }

    public static void main(String[] arguments) {
        try {
            var member = new Member(
                    Integer.parseInt(arguments[1]),
                    Contender.valueOf(arguments[0]).start());
            var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String line = commands.readLine(); line != null; line = commands.readLine()) {
                String[] words = line.split(" ", -1);
                long[] numbers =
                        Arrays.stream(words).skip(1).mapToLong(Long::parseLong).toArray();
                System.out.println(ANSWER + member.obey(Command.valueOf(words[0]), numbers));
            }
        } catch (Exception e) {
            System.getLogger(Member.class.getName()).log(System.Logger.Level.ERROR, "a command failed", e);
            System.exit(1);
        }
        System.exit(0);
    }

    private long obey(Command command, long[] with) throws Exception {
        return switch (command) {
            case OPEN -> open("main", tally);
            case OPEN_DISPATCHER -> openDispatcher();
            case OPEN_NEIGHBOUR -> open("neighbour", new Sleeper());
            case OPEN_IDLE -> openIdle(with[0]);
            case VIEW_SIZE ->
                services.values().stream()
                        .mapToInt(it -> it.getView().size())
                        .min()
                        .orElse(0);
            case FLOOD -> flood((int) with[0], after(with[1]));
            case AWAIT -> {
                tally.await((int) with[0], with[1]);
                yield 0;
            }
            case CALL -> call(after(with[0]));
            case SLEEP_IN_NEIGHBOUR -> {
                busyUntilNanos = after(with[0]);
                yield 0;
            }
            case FEED_NEIGHBOUR -> inBackground(this::feedNeighbour);
            case PACE -> {
                busyUntilNanos = after(with[0]);
                yield inBackground(this::pace);
            }
            case FINISH -> {
                busyUntilNanos = System.nanoTime();
                yield Objects.requireNonNull(background).get(60, TimeUnit.SECONDS);
            }
            case LONGEST_GAP -> tally.takeLongestGapNanos();
            case COMPILE_TIME -> ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
            case THREADS -> ManagementFactory.getThreadMXBean().getThreadCount();
        };
    }

    private long open(String service, Receiver receiver) throws Exception {
        services.put(service, channels.open(service).setReceiver(receiver).connect("benchmark"));
        return 0;
    }

    private long openIdle(long count) throws Exception {
        for (int i = 0; i < count; i++) {
            open("idle-" + i, new Tally());
        }
        return 0;
    }

    private long openDispatcher() throws Exception {
        JChannel channel = channels.open("main");
        dispatcher = new MessageDispatcher(channel, Message::getLength);
        services.put("main", channel.connect("benchmark"));
        return 0;
    }

    private JChannel service(String id) {
        return Objects.requireNonNull(services.get(id));
    }

    private long flood(int bytes, long endNanos) throws Exception {
        JChannel channel = service("main");
        while (isBefore(endNanos)) {
            sendNumbered(channel, 64, bytes);
        }
        return sent;
    }

    private long pace() throws Exception {
        while (isBefore(busyUntilNanos)) {
            sendNumbered(service("main"), PACED_PER_MILLISECOND, LOAD_BYTES);
            LockSupport.parkNanos(1_000_000);
        }
        return sent;
    }

    private void sendNumbered(JChannel channel, int count, int bytes) throws Exception {
        for (int i = 0; i < count; i++) {
            channel.send(new BytesMessage(null, Tally.payload(index, sent++, bytes)));
        }
    }

    private long call(long endNanos) throws Exception {
        LongStream.Builder roundTrips = LongStream.builder();
        RequestOptions options = RequestOptions.SYNC().timeout(30_000);
        while (isBefore(endNanos)) {
            long startNanos = System.nanoTime();
            RspList<Integer> answers = Objects.requireNonNull(dispatcher)
                    .castMessage(null, new BytesMessage(null, new byte[CALL_BYTES]), options);
            roundTrips.add(System.nanoTime() - startNanos);
            if (answers.getResults().stream()
                            .filter(length -> length == CALL_BYTES)
                            .count()
                    != Cluster.SIZE) {
                throw new IllegalStateException("a call was not answered by all: " + answers);
            }
        }
        long[] sorted = roundTrips.build().sorted().toArray();
        return sorted[sorted.length / 2];
    }

    private long feedNeighbour() throws Exception {
        long count = 0;
        for (; isBefore(busyUntilNanos); count++) {
            service("neighbour").send(new BytesMessage(null, new byte[LOAD_BYTES]));
        }
        return count;
    }

    private long inBackground(Callable<Long> work) {
        var task = new FutureTask<>(work);
        background = task;
        new Thread(task, "load").start();
        return 0;
    }

    private static long after(long millis) {
        return System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    }

    private static boolean isBefore(long nanos) {
        return System.nanoTime() - nanos < 0;
    }

    /** Sleeps only for the length of a round, so that its backlog is gone before the next. */
    private final class Sleeper implements Receiver {
        @Override
        public void receive(Message message) {
            long wakeNanos = after(100);
            while (isBefore(wakeNanos) && isBefore(busyUntilNanos)) {
                LockSupport.parkNanos(Math.min(wakeNanos - System.nanoTime(), busyUntilNanos - System.nanoTime()));
            }
        }
    }
}
