package io.trunkline.broker.internal.access;

import io.trunkline.broker.internal.catalog.StoreCatalog;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.address.Routing;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import io.trunkline.security.spi.acl.AccessList;
import io.trunkline.security.spi.acl.AccessText;
import io.trunkline.security.spi.acl.HostRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Decides what a caller may do. The lists on an address and on the folders above it add up. With none it is open to links,
 * while purging and managing always need a list.
 */
record AccessPolicy(AccessDirectory directory) {
    static final String STORES = StoreCatalog.STORES_ADDRESS;
    static final String MANAGEMENT = Routing.MANAGEMENT;

    private static boolean isUnbound(String user) {
        return user.equals(Caller.ADMIN) || user.equals(Caller.NODE);
    }

    boolean knows(String user) {
        return isUnbound(user)
                || user.equals(Caller.ANONYMOUS)
                || directory.user(user).isPresent();
    }

    Optional<LinkError> refusal(Caller caller, Right right, String address) {
        if (isUnbound(caller.user())) {
            return Optional.empty();
        }
        if (!knows(caller.user())) {
            return Optional.of(LinkError.unauthorized("this node has no user '" + caller.user() + "' any more"));
        }
        return allows(caller, right, address)
                ? Optional.empty()
                : refuse(caller, "lacks the right '" + StoreSettings.word(right) + "' on", address);
    }

    private boolean allows(Caller caller, Right right, String address) {
        boolean linking = right != Right.PURGE && right != Right.MANAGE;
        boolean dynamic = address.startsWith(AddressSpace.DYNAMIC_PREFIX);
        if (address.equals(MANAGEMENT) || (dynamic && address.endsWith("/" + MANAGEMENT))) {
            return linking || isAppointed(caller, MANAGEMENT);
        }
        if (address.equals(STORES)) {
            return linking;
        }
        List<AccessList> lists = covering(address);
        boolean makesOne = address.equals(AddressSpace.DYNAMIC_PREFIX);
        if (makesOne && caller.user().equals(Caller.ANONYMOUS) && !lists.isEmpty()) {
            return gives(lists, caller, right);
        }
        if (dynamic && linking) {
            // Nobody could grant rights on a reply address in advance, and only those who are told it can use it.
            return lists.stream().allMatch(list -> list.name().equals(AccessText.ROOT)) || gives(lists, caller, right);
        }
        return lists.isEmpty() ? linking : gives(lists, caller, right);
    }

    /** This also needs a login: a new list shuts others out, and reaches what is listed below it. */
    Optional<LinkError> refusalToChangeList(Caller caller, String name) {
        return isUnbound(caller.user()) || isAppointed(caller, name)
                ? Optional.empty()
                : refuse(caller, "must have logged in, and have 'manage' from a list, to change the list on", name);
    }

    private boolean isAppointed(Caller caller, String name) {
        return directory.user(caller.user()).isPresent() && gives(covering(name), caller, Right.MANAGE);
    }

    private List<AccessList> covering(String address) {
        List<AccessList> lists = new ArrayList<>();
        for (int end = address.length(); end > 0; end = address.lastIndexOf('/', end - 1)) {
            directory.list(address.substring(0, end)).ifPresent(lists::add);
        }
        directory.list(AccessText.ROOT).ifPresent(lists::add);
        return lists;
    }

    private static boolean gives(List<AccessList> lists, Caller caller, Right right) {
        byte[] address = HostRange.address(caller.host());
        return lists.stream().anyMatch(list -> list.gives(right, caller.user(), address));
    }

    private static Optional<LinkError> refuse(Caller caller, String lack, String address) {
        String where = caller.host().isEmpty() ? "" : " at " + caller.host();
        String remedy = caller.user().equals(Caller.ANONYMOUS) ? "log in, or ask" : "ask";
        return Optional.of(LinkError.unauthorized("user '%s'%s %s %s; %s an operator for 'trunkline acl grant'"
                .formatted(caller.user(), where, lack, AccessText.quoted(address), remedy)));
    }
}
