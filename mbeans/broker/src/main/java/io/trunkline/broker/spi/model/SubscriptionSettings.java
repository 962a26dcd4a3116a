package io.trunkline.broker.spi.model;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.selector.Selector;
import io.trunkline.security.spi.Caller;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's definition.
 *
 * @param users those who have consumed from it; it takes in an event that is addressed to any of them
 */
public record SubscriptionSettings(
        Attach.SubscriptionName name,
        boolean shared,
        @Nullable Selector selector,
        boolean noLocal,
        Set<String> users) {
    public static SubscriptionSettings of(Attach request) {
        Attach.Membership membership = requireNonNull(request.subscription());
        return new SubscriptionSettings(
                membership.name(),
                membership.shared(),
                request.selector(),
                request.has(Attach.Option.NO_LOCAL),
                Set.of(request.caller().user()));
    }

    /** The request that resumes it as it is. */
    public Attach resumption(String channel, Caller caller) {
        Attach request = Attach.to(channel, Attach.Wants.CHANNEL, caller)
                .withSelector(selector)
                .withSubscription(new Attach.Membership(name, shared));
        return noLocal ? request.with(Attach.Option.NO_LOCAL) : request;
    }

    /** Empty for none. */
    public String selectorText() {
        return selector == null ? "" : selector.text();
    }

    public boolean selectsLike(SubscriptionSettings other) {
        return selectorText().equals(other.selectorText()) && noLocal == other.noLocal;
    }

    /** One that is not shared belongs to its user. One that was made without a login goes to the first user who claims it. */
    public boolean isOpenTo(String user) {
        return shared || isOperator(user) || users.contains(user) || users.contains(Caller.ANONYMOUS);
    }

    private static boolean isOperator(String user) {
        return user.equals(Caller.ADMIN) || user.equals(Caller.NODE);
    }

    public SubscriptionSettings withUser(String user) {
        Set<String> more = new HashSet<>(users);
        if (!shared && !isOperator(user)) {
            more.remove(Caller.ANONYMOUS);
        }
        more.add(user);
        return new SubscriptionSettings(name, shared, selector, noLocal, Set.copyOf(more));
    }

    /** Such as {@code subscription 'audit' of client 'shop'}. */
    public String label() {
        return "subscription '" + name.name() + "'"
                + (name.container().isEmpty() ? "" : " of client '" + name.container() + "'");
    }

    public boolean wants(Message message, String origin, Set<String> subjects) {
        return !(noLocal && !origin.isEmpty() && origin.equals(name.container()))
                && (subjects.isEmpty() || !Collections.disjoint(subjects, users))
                && (selector == null || selector.matches(message, 0));
    }
}
