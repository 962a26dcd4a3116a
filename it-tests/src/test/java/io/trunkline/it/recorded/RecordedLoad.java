package io.trunkline.it.recorded;

import io.trunkline.coordination.Candidacy;
import io.trunkline.coordination.Coordination;
import io.trunkline.mux.Multiplexed;
import io.trunkline.mux.MuxChannel;
import jakarta.inject.Inject;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntConsumer;

/** Runs one thread for each of the counter, the map, the stock, the sequence and the locks, and is a candidate for the singletons. */
public class RecordedLoad implements RecordedLoadMBean {
    private final Coordination coordination;
    private final MuxChannel channel;
    private final List<Candidacy> candidacies = new ArrayList<>();
    private Path directory;
    private String node;
    private List<String> nodes;
    private long seed;
    private Recorder recorder;
    private Loops loops;
    private CounterCalls counter;
    private MapCalls map;
    private SequenceHost sequence;

    @Inject
    public RecordedLoad(
            Coordination coordination, @Multiplexed(id = "sequence", state = true, ordered = true) MuxChannel channel) {
        this.coordination = coordination;
        this.channel = channel;
    }

    @Override
    public void setDirectory(String directory) {
        this.directory = Path.of(directory);
    }

    @Override
    public void setNode(String node) {
        this.node = node;
    }

    @Override
    public void setNodes(String[] nodes) {
        this.nodes = List.of(nodes);
    }

    @Override
    public void setSeed(long seed) {
        this.seed = seed;
    }

    public void start() throws Exception {
        var random = new Random(seed);
        recorder = new Recorder(directory, node);
        loops = new Loops(recorder);
        counter = new CounterCalls(coordination, recorder, random);
        map = new MapCalls(coordination.map("map"), recorder, random);
        sequence = new SequenceHost(channel, recorder, random);
        channel.setReceiver(sequence);
        channel.connect();

        loops.start("counter", 3, () -> callOrReadOlder(random, counter::callAny, counter::read));
        loops.start("map", 3, () -> callOrReadOlder(random, map::callAny, map::read));
        loops.start("stock", 2, new StockCalls(recorder, random)::callAny);
        loops.start("sequence", 1, () -> {
            sequence.sendBurst(Files.exists(directory.resolve(LARGE_MESSAGES)) ? 32 << 10 : 0);
            sequence.read();
        });
        loops.start(BUSY_LOCK, 1, lock(BUSY_LOCK)::holdBriefly);
        for (String keeper : nodes) {
            LockCalls kept = lock(KEPT_LOCK + keeper);
            loops.start(KEPT_LOCK + keeper, 1, keeper.equals(node) ? kept::holdUntilLost : kept::holdBriefly);
            String singleton = SINGLETON + keeper;
            candidacies.add(coordination.singleton(singleton, new SampledSingleton(singleton, recorder)));
        }
    }

    private LockCalls lock(String name) {
        return new LockCalls(name, coordination.lock(name), recorder);
    }

    private void callOrReadOlder(Random random, IntConsumer call, IntConsumer read) throws IOException {
        int generation = generation();
        if (generation > 0 && random.nextInt(20) == 0) {
            read.accept(random.nextInt(generation));
        } else {
            call.accept(generation);
        }
    }

    /** Unlike a file channel, a stream is not closed by an interrupt. */
    private int generation() throws IOException {
        try (var in = new FileInputStream(directory.resolve(GENERATION).toFile())) {
            return Integer.parseInt(new String(in.readAllBytes(), StandardCharsets.UTF_8));
        }
    }

    @Override
    public void endCalls() throws InterruptedException {
        loops.stop();
    }

    @Override
    public void readAll() throws IOException {
        for (int generation = generation(); generation >= 0; generation--) {
            counter.read(generation);
            map.read(generation);
        }
        sequence.read();
    }

    public void stop() throws InterruptedException {
        endCalls();
        candidacies.forEach(Candidacy::close);
        channel.disconnect();
    }
}
