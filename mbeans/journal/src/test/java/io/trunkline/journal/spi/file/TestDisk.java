package io.trunkline.journal.spi.file;

import io.trunkline.journal.internal.disk.DirectoryLock;
import io.trunkline.journal.internal.disk.Disk;
import io.trunkline.journal.internal.segment.Checkpoint;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * A disk with a size, which tells a listener before each step and knows what a power cut would keep. It leaves out the
 * real syncs, which no test could observe, and takes one step at a time, so that a listener sees files at rest.
 */
public final class TestDisk extends Disk {
    /** May throw to make the step fail. */
    public interface Listener {
        void before(String step, Path file) throws IOException;
    }

    /** Journals that reclaim only when a test says so. */
    public static final FileJournal.Options MANUAL = manual(2048);

    public volatile Listener listener = (step, file) -> {};
    volatile long capacityBytes = Long.MAX_VALUE;

    volatile long nowNanos;

    /** Makes a failed sync leave zeros, as Linux does once it has dropped the pages. */
    volatile boolean dropsFailedSyncs;

    private final Map<Path, Long> syncedBytes = new ConcurrentHashMap<>();
    private final Set<Path> syncedNames = ConcurrentHashMap.newKeySet();
    private volatile byte[] syncedCheckpoint;

    static FileJournal.Options manual(int segmentBytes) {
        return new FileJournal.Options(segmentBytes, 0, Duration.ofDays(1));
    }

    public static FileJournal openManual(Path directory) throws IOException {
        return FileJournal.open(directory, MANUAL, new TestDisk());
    }

    @Override
    public synchronized FileChannel open(Path file) throws IOException {
        listener.before("open", file);
        return super.open(file);
    }

    @Override
    public synchronized void write(Path file, FileChannel channel, ByteBuffer bytes, long offset) throws IOException {
        listener.before("write", file);
        long free = usableBytes(file.getParent());
        long room = Math.max(free, free + channel.size() - offset);
        if (bytes.remaining() > room) {
            super.write(file, channel, bytes.limit(bytes.position() + (int) room), offset);
            throw new IOException("No space left on device");
        }
        super.write(file, channel, bytes, offset);
    }

    @Override
    public synchronized void sync(Path file, FileChannel channel) throws IOException {
        try {
            listener.before("sync", file);
        } catch (IOException e) {
            if (dropsFailedSyncs) {
                long safe = syncedBytes.getOrDefault(file, 0L);
                super.write(file, channel, ByteBuffer.allocate((int) (channel.size() - safe)), safe);
            }
            throw e;
        }
        syncedBytes.put(file, channel.size());
    }

    @Override
    public synchronized void syncDirectory(Path directory) throws IOException {
        listener.before("syncDirectory", directory);
        syncedNames.addAll(files(directory));
        Path checkpoint = directory.resolve(Checkpoint.NAME);
        if (Files.exists(checkpoint)) {
            syncedCheckpoint = Files.readAllBytes(checkpoint);
        }
    }

    @Override
    public synchronized void rename(Path from, Path to) throws IOException {
        listener.before("rename", from);
        super.rename(from, to);
        syncedBytes.put(to, syncedBytes.getOrDefault(from, 0L));
        syncedBytes.remove(from);
    }

    @Override
    public synchronized void delete(Path file) throws IOException {
        listener.before("delete", file);
        super.delete(file);
    }

    @Override
    public long nanoTime() {
        return nowNanos;
    }

    @Override
    public long usableBytes(Path directory) throws IOException {
        return capacityBytes == Long.MAX_VALUE ? Long.MAX_VALUE : Math.max(0, capacityBytes - size(directory));
    }

    /** Copies what a power cut might leave: unsynced bytes are cut or zeroed, and unsynced names lost, at random. */
    void copyAfterPowerCut(Path directory, Path target, Random random) throws IOException {
        Files.createDirectories(target);
        for (Path file : files(directory)) {
            byte[] bytes = Files.readAllBytes(file);
            int safe = syncedBytes.getOrDefault(file, 0L).intValue();
            if (safe < bytes.length && random.nextBoolean()) {
                bytes = Arrays.copyOf(bytes, random.nextInt(safe, bytes.length));
            } else if (safe < bytes.length) {
                int hole = random.nextInt(safe, bytes.length);
                Arrays.fill(bytes, hole, Math.min(bytes.length, hole + 40), (byte) 0);
            }
            if (file.endsWith(Checkpoint.NAME) && syncedCheckpoint != null && random.nextBoolean()) {
                bytes = syncedCheckpoint;
            }
            if (syncedNames.contains(file) || random.nextBoolean()) {
                Files.write(target.resolve(file.getFileName()), bytes);
            }
        }
    }

    /** But for the lock, which a test must not open. */
    public static List<Path> files(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> !file.endsWith(DirectoryLock.NAME) && !Files.isDirectory(file))
                    .sorted()
                    .toList();
        }
    }

    public static long size(Path directory) throws IOException {
        return files(directory).stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }

    /** Makes the target's files the same as the source's. */
    public static Path copy(Path source, Path target) throws IOException {
        Files.createDirectories(target);
        for (Path file : files(target)) {
            Files.delete(file);
        }
        for (Path file : files(source)) {
            Files.copy(file, target.resolve(file.getFileName()));
        }
        return target;
    }

    public static void flip(Path file, long offset) throws IOException {
        try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
            bytes.seek(offset);
            int old = bytes.read();
            bytes.seek(offset);
            bytes.write(old ^ (1 << (offset % 8)));
        }
    }

    public static void cut(Path file, long length) throws IOException {
        try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
            bytes.setLength(length);
        }
    }
}
