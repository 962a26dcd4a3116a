package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.Change;
import io.trunkline.broker.internal.state.Slot;
import io.trunkline.broker.internal.state.Tombstones;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.LinkError;
import org.jspecify.annotations.Nullable;

/** What a reader gets besides whole events, for a copy of the channel: deltas, deletions and notices. */
final class Follower {
    /** What it has done instead of letting the next event through. */
    enum Step {
        NOTHING,
        SOMETHING,
        /** The link is woken when there is more to do. */
        WAITING
    }

    private final Store store;
    private final Reader reader;
    private final Tombstones tombstones;
    private final boolean notices;
    private final boolean deltas;
    private final boolean tellsGaps;
    private long nextTombstone;

    /** It was sent no event up to this one. */
    private long startId;

    /** It may lack the base of a delta up to this one. A later delta's base was still there after its last miss. */
    private long doubtThrough;

    /** Events up to this one are no news if they are missing. */
    private long quietThrough;

    /** Once it is past this, it has had a version of every key that there was when it attached. */
    private long completeAt;

    private boolean caughtUp;
    private boolean gapDue;

    Follower(Store store, Reader reader, Attach request) {
        this.store = store;
        this.reader = reader;
        tombstones = store.state.keys.tombstones;
        boolean keyed = store.settings().keying().isKeyed();
        notices = request.has(Attach.Option.MARKER);
        deltas = request.has(Attach.Option.DELTA) && request.selector() == null && !request.has(Attach.Option.NO_LOCAL);
        tellsGaps = notices && !store.settings().isQueue() && !request.has(Attach.Option.CONFLATE);
        startId = reader.position;
        completeAt = store.commits.committedId();
        long resumesAfter = request.start().kind() == StartPosition.Kind.AFTER_ID
                ? request.start().value()
                : 0;
        quietThrough = resumesAfter > 0 ? 0 : completeAt;
        nextTombstone = resumesAfter > 0 ? tombstones.since(resumesAfter) : store.commits.committedTombstones();
        if ((notices || request.has(Attach.Option.RESUMED))
                && keyed
                && resumesAfter > 0
                && (resumesAfter > completeAt || !tombstones.reachesBackTo(resumesAfter))) {
            nextTombstone = -1;
        }
    }

    long nextTombstone() {
        return nextTombstone;
    }

    /** Sends one thing that comes before the next event, or moves over the ids that are missing before it. */
    Step precede(@Nullable Slot next) {
        if (nextTombstone < tombstones.first()) {
            return reset();
        }
        if (gapDue) {
            gapDue = false;
            return send(Conventions.GAP);
        }
        Tombstones.Tombstone tombstone =
                nextTombstone < store.commits.committedTombstones() ? tombstones.get(nextTombstone) : null;
        if (tombstone != null && tombstone.afterId() <= reader.position) {
            nextTombstone++;
            reader.position = Math.max(reader.position, tombstone.throughId());
            return send(tombstone.message());
        }
        if (notices && !caughtUp && reader.position >= completeAt) {
            // An event that is being read back may turn out to have been replaced.
            if (reader.link.isLoading()) {
                return Step.WAITING;
            }
            caughtUp = true;
            return send(Conventions.CAUGHT_UP);
        }
        long missingThrough = Math.min(
                next == null ? store.commits.committedId() : next.id() - 1,
                tombstone == null ? Long.MAX_VALUE : tombstone.afterId());
        if (missingThrough <= reader.position) {
            return Step.NOTHING;
        }
        reader.position = missingThrough;
        missed(missingThrough, store.state.lastGoneReplacer());
        return Step.SOMETHING;
    }

    private Step send(Message notice) {
        reader.link.takeNotice(reader.position, notice);
        return Step.SOMETHING;
    }

    private Step reset() {
        if (!notices) {
            reader.link.close(LinkError.overLimit("this subscriber of " + store.label() + " has missed the removal of"
                    + " keys; attach again, with marker=true to be reset in such a case"));
            return Step.WAITING;
        }
        nextTombstone = Math.max(tombstones.first(), store.commits.committedTombstones());
        startId = 0;
        completeAt = store.state.lastId();
        doubtThrough = completeAt;
        quietThrough = completeAt;
        caughtUp = false;
        gapDue = false;
        reader.restart();
        return send(Conventions.RESET);
    }

    /** A deletion cannot come again out of turn, since its key may have a new value by now. */
    void noticeReturned() {
        if (store.settings().keying().isKeyed()) {
            nextTombstone = -1;
        }
    }

    /** It will not get the events that end with this one, whose keys have a newer event by {@code successorId}. */
    void missed(long throughId, long successorId) {
        doubtThrough = store.state.lastId();
        completeAt = Math.max(completeAt, successorId);
        if (tellsGaps && throughId > quietThrough) {
            gapDue = true;
            // What is left of a keyed channel's past is full of holes, and one notice stands for them all.
            quietThrough = store.settings().keying().isKeyed() ? store.commits.committedId() : throughId;
        }
    }

    /** The delta that can go in place of the event, if the subscriber is sure to have what it applies to. */
    @Nullable
    Message deltaFor(Slot event) {
        Change change = deltas ? event.change() : null;
        return change != null && change.baseId() > startId && event.id() > doubtThrough && !reader.link.isLoading()
                ? change.delta()
                : null;
    }
}
