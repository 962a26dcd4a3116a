package io.trunkline.coordination.internal.leader.log;

import com.google.protobuf.UnsafeByteOperations;
import io.trunkline.coordination.internal.format.CoordinationRecords;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogDefinition;
import io.trunkline.coordination.internal.wire.CoordinationProto.OrderedEntry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** The committed entries that a log has: who sent each, and how much they weigh. It also knows each recent sender's last entry. */
final class LogIndex {
    private static final int REMEMBERED_SENDERS = 256;

    /** The weight is that of all entries up to this one. */
    private record Slot(long sender, long sequence, long weightSoFar) {}

    private final List<Slot> slots = new ArrayList<>();

    /** The oldest first. */
    private final Map<Long, LogDefinition.Sender> senders = new LinkedHashMap<>();

    private long trimmedIndex;
    private long trimmedWeight;
    private long forgottenIndex;

    LogIndex(LogDefinition definition) {
        trimmedIndex = definition.getTrimmedIndex();
        forgottenIndex = definition.getForgottenIndex();
        definition.getSendersList().forEach(it -> senders.put(it.getId(), it));
    }

    void add(long sender, long sequence, int bodyBytes) {
        slots.add(new Slot(sender, sequence, weightThrough(lastIndex()) + CoordinationRecords.weight(bodyBytes)));
        // A definition also has senders of entries that are still in the log, and are added again at a start.
        if (lastSequence(sender).orElse(0) < sequence) {
            senders.remove(sender);
            senders.put(
                    sender,
                    LogDefinition.Sender.newBuilder()
                            .setId(sender)
                            .setSequence(sequence)
                            .setIndex(lastIndex())
                            .build());
        }
    }

    long trimmedIndex() {
        return trimmedIndex;
    }

    long lastIndex() {
        return trimmedIndex + slots.size();
    }

    private Slot slot(long index) {
        return slots.get((int) (index - trimmedIndex - 1));
    }

    private long weightThrough(long index) {
        return index <= trimmedIndex ? trimmedWeight : slot(index).weightSoFar();
    }

    /** Of the entries above one index, through another. */
    long weight(long after, long through) {
        return weightThrough(through) - weightThrough(after);
    }

    /** The lowest index above which the entries through the given one weigh no more than this. */
    long indexBefore(long through, long weight) {
        long index = trimmedIndex;
        while (weight(index, through) > weight) {
            index++;
        }
        return index;
    }

    OrderedEntry entry(long index, byte[] body) {
        return OrderedEntry.newBuilder()
                .setSender(slot(index).sender())
                .setSequence(slot(index).sequence())
                .setBody(UnsafeByteOperations.unsafeWrap(body))
                .build();
    }

    OptionalLong lastSequence(long sender) {
        LogDefinition.Sender known = senders.get(sender);
        return known == null ? OptionalLong.empty() : OptionalLong.of(known.getSequence());
    }

    /** A sender without a {@link #lastSequence} has no entry above this. */
    long forgottenIndex() {
        return forgottenIndex;
    }

    /** The sequence of the sender's first entry above an index. */
    OptionalLong firstSequenceAfter(long sender, long index) {
        return slots.subList((int) (index - trimmedIndex), slots.size()).stream()
                .filter(it -> it.sender() == sender)
                .mapToLong(Slot::sequence)
                .findFirst();
    }

    /** Writes what must outlast the entries through this index. Only senders that have no later entry are forgotten. */
    LogDefinition.Builder prepareTrim(long index, LogDefinition.Builder definition) {
        for (var oldest = senders.values().iterator(); senders.size() > REMEMBERED_SENDERS && oldest.hasNext(); ) {
            long last = oldest.next().getIndex();
            if (last <= index) {
                forgottenIndex = Math.max(forgottenIndex, last);
                oldest.remove();
            }
        }
        return definition
                .setTrimmedIndex(index)
                .setForgottenIndex(forgottenIndex)
                .clearSenders()
                .addAllSenders(senders.values());
    }

    void trim(long index) {
        trimmedWeight = weightThrough(index);
        slots.subList(0, (int) (index - trimmedIndex)).clear();
        trimmedIndex = index;
    }
}
