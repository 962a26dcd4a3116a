package io.trunkline.broker.internal.store.publish;

import io.trunkline.broker.internal.state.DeduplicationIndex;
import io.trunkline.broker.internal.state.MessageToken;
import io.trunkline.broker.internal.state.PublisherLinks;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.security.spi.Caller;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells which messages a store has had before. The application says so with a deduplication id. Without one, a
 * clustered store takes a message for a client's resend if the same container has sent the same id and content on a
 * connection that was lost. A client that is its container's sole connection need not wait until its old node has
 * noticed the loss.
 */
public final class DuplicateDetector {
    private final StoreState state;
    private final CommitBatcher commits;

    /** The deduplication ids of prepared transactions. */
    private final Set<MessageToken> reserved = new HashSet<>();

    public DuplicateDetector(StoreState state, CommitBatcher commits) {
        this.state = state;
        this.commits = commits;
    }

    /** The link is null on a local store. */
    @Nullable
    MessageToken tokenOf(OfferedMessage offer, Caller publisher, PublisherLinks.@Nullable Progress link) {
        return offer.dedupToken() != null || link == null
                ? offer.dedupToken()
                : MessageToken.ofResend(offer.message(), publisher);
    }

    /** The id that the message got when it first came, or 0 if it is new. */
    long earlierId(OfferedMessage offer, MessageToken token, Caller publisher, PublisherLinks.@Nullable Progress link) {
        DeduplicationIndex.FirstCopy first = state.deduplication.find(token);
        boolean late = link != null && !link.hasClient();
        return first != null && (offer.dedupToken() != null || wasLost(first.link(), publisher, late))
                ? first.eventId()
                : 0;
    }

    /**
     * A client that wants one connection at a time has lost its last, even if that one's node has yet to notice. A
     * {@code late} message is itself of a lost connection, and its resend may have overtaken it.
     */
    private boolean wasLost(long firstLink, Caller publisher, boolean late) {
        PublisherLinks.Progress link = state.links.find(firstLink);
        return link != null
                && link.connectionId() != publisher.connectionId()
                && (late || !link.isAttached() || !link.hasClient() || publisher.soleConnection());
    }

    /** After a resend too, so that the same message is new if it comes once more on that connection. */
    public void remember(
            OfferedMessage offer, MessageToken token, long eventId, PublisherLinks.@Nullable Progress link) {
        boolean written = state.clustered
                || state.settings().keepsAcrossRestarts(offer.message().isDurable());
        commits.apply(new StoreRecord.Remember(
                token, new DeduplicationIndex.FirstCopy(eventId, link == null ? 0 : link.link()), written));
    }

    /** Whether the message must wait for a transaction that may store its deduplication id. */
    boolean isReserved(MessageToken token) {
        return !reserved.isEmpty() && reserved.contains(token);
    }

    /** Returns false, having done nothing, if the store or another transaction has any of them, or one comes twice. */
    public boolean reserve(List<MessageToken> tokens) {
        boolean free = new HashSet<>(tokens).size() == tokens.size()
                && tokens.stream()
                        .noneMatch(token -> reserved.contains(token) || state.deduplication.find(token) != null);
        if (free) {
            reserved.addAll(tokens);
        }
        return free;
    }

    public void release(List<MessageToken> tokens) {
        tokens.forEach(reserved::remove);
    }
}
