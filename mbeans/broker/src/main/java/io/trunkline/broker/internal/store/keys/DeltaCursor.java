package io.trunkline.broker.internal.store.keys;

import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.MergedDelta;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.state.Tombstones;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.delivery.DeliveryLink;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.LinkError;
import org.jspecify.annotations.Nullable;

/**
 * What a reader gets besides whole events, for a copy of the channel: deltas, deletions and notices.
 *
 * <p>A reader gets a delta only if it is sure to have the value that the delta changes. So each key comes whole on a
 * new link, and after a gap or conflation. A reader with a selector or no-local gets only whole events.
 *
 * <p>A reader is reset if it would miss a deletion, if it gives back a deletion or notice, or if a key's newest event
 * expires or is purged before an older one. No gap is reported under conflation. The offset of a notice or deletion is
 * the position to resume after, so a deletion can come twice around a resumption.
 */
public final class DeltaCursor {
    /** What it has done instead of letting the next event through. */
    public enum Step {
        NOTHING,
        SOMETHING,
        /** The link is woken when there is more to do. */
        WAITING
    }

    /** Where its reader is in the channel. */
    public interface Position {
        /** The last event that it has passed. */
        long position();

        void moveTo(long eventId);

        /** From the first stored event, as a new subscriber would. */
        void restart();
    }

    private final StoreState state;
    private final CommitBatcher commits;
    private final DeliveryLink link;
    private final Position reader;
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

    public DeltaCursor(StoreState state, CommitBatcher commits, DeliveryLink link, Position reader, Attach request) {
        this.state = state;
        this.commits = commits;
        this.link = link;
        this.reader = reader;
        tombstones = state.keys.tombstones;
        boolean keyed = state.settings().keying().isKeyed();
        notices = request.has(Attach.Option.MARKER);
        deltas = request.has(Attach.Option.DELTA) && request.selector() == null && !request.has(Attach.Option.NO_LOCAL);
        tellsGaps = notices && !state.settings().isQueue() && !request.has(Attach.Option.CONFLATE);
        startId = reader.position();
        completeAt = commits.committedId();
        long resumesAfter = request.start().kind() == StartPosition.Kind.AFTER_ID
                ? request.start().value()
                : 0;
        quietThrough = resumesAfter > 0 ? 0 : completeAt;
        nextTombstone = resumesAfter > 0 ? tombstones.since(resumesAfter) : commits.committedTombstones();
        if ((notices || request.has(Attach.Option.RESUMED))
                && keyed
                && resumesAfter > 0
                && (resumesAfter > completeAt || !tombstones.reachesBackTo(resumesAfter))) {
            nextTombstone = -1;
        }
    }

    public long nextTombstone() {
        return nextTombstone;
    }

    /** Sends one thing that comes before the next event, or moves over the ids that are missing before it. */
    public Step precede(@Nullable EventSlot next) {
        if (nextTombstone < tombstones.first()) {
            return reset();
        }
        if (gapDue) {
            gapDue = false;
            return send(Conventions.GAP);
        }
        Tombstones.Tombstone tombstone =
                nextTombstone < commits.committedTombstones() ? tombstones.get(nextTombstone) : null;
        if (tombstone != null && tombstone.afterId() <= reader.position()) {
            nextTombstone++;
            reader.moveTo(Math.max(reader.position(), tombstone.throughId()));
            return send(tombstone.message());
        }
        if (notices && !caughtUp && reader.position() >= completeAt) {
            // An event that is being read back may turn out to have been replaced.
            if (link.isLoading()) {
                return Step.WAITING;
            }
            caughtUp = true;
            return send(Conventions.CAUGHT_UP);
        }
        long missingThrough = Math.min(
                next == null ? commits.committedId() : next.id() - 1,
                tombstone == null ? Long.MAX_VALUE : tombstone.afterId());
        if (missingThrough <= reader.position()) {
            return Step.NOTHING;
        }
        reader.moveTo(missingThrough);
        missed(missingThrough, state.lastGoneReplacer());
        return Step.SOMETHING;
    }

    private Step send(Message notice) {
        link.takeNotice(reader.position(), notice);
        return Step.SOMETHING;
    }

    private Step reset() {
        if (!notices) {
            link.close(LinkError.overLimit("this subscriber of " + state.label() + " has missed the removal of"
                    + " keys; attach again, with marker=true to be reset in such a case"));
            return Step.WAITING;
        }
        nextTombstone = Math.max(tombstones.first(), commits.committedTombstones());
        startId = 0;
        completeAt = state.lastId();
        doubtThrough = completeAt;
        quietThrough = completeAt;
        caughtUp = false;
        gapDue = false;
        reader.restart();
        return send(Conventions.RESET);
    }

    /** A deletion cannot come again out of turn, since its key may have a new value by now. */
    public void noticeReturned() {
        if (state.settings().keying().isKeyed()) {
            nextTombstone = -1;
        }
    }

    /** It will not get the events that end with this one, whose keys have a newer event by {@code successorId}. */
    public void missed(long throughId, long successorId) {
        doubtThrough = state.lastId();
        completeAt = Math.max(completeAt, successorId);
        if (tellsGaps && throughId > quietThrough) {
            gapDue = true;
            // What is left of a keyed channel's past is full of holes, and one notice stands for them all.
            quietThrough = state.settings().keying().isKeyed() ? commits.committedId() : throughId;
        }
    }

    /** The delta that can go in place of the event, if the subscriber is sure to have what it applies to. */
    public @Nullable Message deltaFor(EventSlot event) {
        MergedDelta change = deltas ? event.change() : null;
        return change != null && change.baseId() > startId && event.id() > doubtThrough && !link.isLoading()
                ? change.delta()
                : null;
    }
}
