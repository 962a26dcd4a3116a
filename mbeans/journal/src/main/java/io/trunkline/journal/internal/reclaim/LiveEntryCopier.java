package io.trunkline.journal.internal.reclaim;

import io.trunkline.journal.internal.disk.Disk;
import io.trunkline.journal.internal.index.IndexSlice;
import io.trunkline.journal.internal.segment.DamageLog;
import io.trunkline.journal.internal.segment.DamagedPut;
import io.trunkline.journal.internal.segment.JournalFormat;
import io.trunkline.journal.internal.segment.Segment;
import io.trunkline.journal.internal.segment.SegmentCatalog;
import io.trunkline.journal.internal.segment.SegmentInput;
import io.trunkline.journal.internal.segment.SegmentOutput;
import io.trunkline.journal.internal.segment.SegmentScanner;
import io.trunkline.journal.spi.DamagedJournalException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Copies the live entries of some segments into a kept segment, in the order of their spaces and ids. */
public record LiveEntryCopier(
        Disk disk, SegmentCatalog catalog, SegmentInput input, ByteBuffer buffer, DamageLog damageLog) {
    /** Writes and syncs the target. The index is left as it is. A damaged entry gets a placeholder. */
    public void copy(List<Segment> sources, Segment target) throws IOException {
        int[] keys = keys(sources);
        try (SegmentOutput output = SegmentOutput.create(disk, target.file, target.key, buffer)) {
            for (IndexSlice slice = new IndexSlice(); catalog.advance(slice); ) {
                for (int i = 0, last = -1; i < slice.count; i++) {
                    if (Arrays.binarySearch(keys, Segment.keyOf(slice.locations[i])) >= 0) {
                        last = i > last ? SegmentInput.lastNeighbour(slice, i) : last;
                        copy(slice, i, SegmentInput.span(slice, i, last), output);
                    }
                }
            }
            output.sync();
            target.length = output.length();
        }
    }

    private void copy(IndexSlice slice, int i, int wanted, SegmentOutput output) throws IOException {
        Path file = catalog.segment(Segment.keyOf(slice.locations[i])).file;
        try {
            input.checked(file, slice, i, wanted, piece -> {});
        } catch (DamagedJournalException e) {
            DamagedJournalException damage = damageLog.report(DamagedPut.of(file, slice, i));
            if (damage.copy().isEmpty()) {
                throw damage;
            }
            output.header(JournalFormat.BATCH, JournalFormat.EMPTY_PUT_BYTES);
            output.placeholder(slice.space, slice.ids[i]);
            return;
        }
        output.header(JournalFormat.BATCH, slice.sizes[i]);
        input.checked(file, slice, i, wanted, output::bytes);
        output.checksum(input.checksum());
    }

    /** Points the index at the copies, but for entries that were removed or replaced meanwhile. */
    void adopt(List<Segment> sources, Segment target) throws IOException {
        int[] keys = keys(sources);
        catalog.add(target);
        new SegmentScanner(input, target, target.length, target.length).scanWhole((space, id, offset, size) -> {
            synchronized (catalog) {
                if (Arrays.binarySearch(keys, Segment.keyOf(catalog.locate(space, id))) >= 0) {
                    catalog.put(space, id, target, offset, size);
                }
            }
        });
    }

    private static int[] keys(List<Segment> segments) {
        return segments.stream().mapToInt(segment -> segment.key).sorted().toArray();
    }
}
