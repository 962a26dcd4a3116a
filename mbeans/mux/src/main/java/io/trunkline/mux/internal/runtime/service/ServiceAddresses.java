package io.trunkline.mux.internal.runtime.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jgroups.Address;
import org.jgroups.MergeView;
import org.jgroups.View;
import org.jgroups.ViewId;
import org.jgroups.util.ExtendedUUID;
import org.jgroups.util.FlagsUUID;
import org.jgroups.util.NameCache;
import org.jgroups.util.UUID;
import org.jspecify.annotations.Nullable;

/** Translates between the stack's addresses, which the core uses, and those that a service's generators have made. */
public final class ServiceAddresses {
    /** The keys under which an announced address carries the channel's name, for an ExtendedUUID and for any other. */
    private static final String NAME = "trunkline.name";

    private static final String NAME_OF_PLAIN = "trunkline.plain-name";

    /** What this connection announces, or null if it goes by the member's address. */
    public final @Nullable Address generated;

    /** The same as the application sees it. */
    public final @Nullable Address source;

    private volatile Map<Address, Address> byMember = Map.of();
    private volatile Map<Address, Address> members = Map.of();
    private volatile List<Address> hosts = List.of();

    public ServiceAddresses(@Nullable Address generated) {
        this.generated = generated;
        source = generated == null ? null : withoutName(generated);
    }

    /** The address to announce for what generators have made, with the channel's name if it has one of its own. */
    public static Address announced(String label, @Nullable Address made, @Nullable String name) {
        Class<?> type = made == null ? Void.class : made.getClass();
        if (!(made instanceof UUID uuid)
                || (type != UUID.class && type != FlagsUUID.class && type != ExtendedUUID.class)) {
            throw new IllegalStateException(
                    "the address generator of " + label + " has made "
                            + (made == null ? "null" : "a " + type.getName())
                            + ", which members without this application could not read; make a UUID, FlagsUUID or ExtendedUUID");
        }
        if (name == null) {
            return made;
        }
        return made instanceof FlagsUUID flagged
                ? new ExtendedUUID(flagged).put(NAME, name.getBytes(UTF_8))
                : new ExtendedUUID(uuid.getMostSignificantBits(), uuid.getLeastSignificantBits())
                        .put(NAME_OF_PLAIN, name.getBytes(UTF_8));
    }

    private static Address withoutName(Address announced) {
        if (announced instanceof ExtendedUUID extended && extended.keyExists(NAME)) {
            var copy = new ExtendedUUID(extended);
            copy.remove(NAME);
            return copy;
        }
        return announced instanceof ExtendedUUID extended && extended.keyExists(NAME_OF_PLAIN)
                ? new UUID(extended.getMostSignificantBits(), extended.getLeastSignificantBits())
                : announced;
    }

    private static @Nullable String nameOf(Address member, Address announced) {
        if (announced instanceof ExtendedUUID extended) {
            byte[] name = extended.get(extended.keyExists(NAME) ? NAME : NAME_OF_PLAIN);
            if (name != null) {
                return new String(name, UTF_8);
            }
        }
        return NameCache.get(member);
    }

    /** Takes note of a view's addresses, and returns the view as the application sees it. */
    public View install(View view, Map<Address, Address> announced) {
        Map<Address, Address> forward = new HashMap<>();
        Map<Address, Address> back = new HashMap<>();
        forgetNames();
        announced.forEach((member, address) -> {
            Address plain = withoutName(address);
            forward.put(member, plain);
            back.put(plain, member);
            String name = nameOf(member, address);
            if (name != null) {
                NameCache.add(plain, name);
            }
        });
        byMember = forward;
        members = back;
        hosts = view.getMembers();
        return announced.isEmpty() ? view : translate(view);
    }

    /** JGroups only marks the names, and drops them later if its cache is full. */
    public void forgetNames() {
        members.keySet().forEach(NameCache::remove);
    }

    /** The members of the service view, by the stack's addresses. */
    public List<Address> hosts() {
        return hosts;
    }

    /** This connection's address as the application sees it. */
    public Address own(Address self) {
        return source == null ? self : source;
    }

    /** The stack's address of a host. Any other address stays as it is. */
    public Address toMember(Address address) {
        return members.getOrDefault(address, address);
    }

    private View translate(View view) {
        var id = new ViewId(ofMember(view.getCreator()), view.getViewId().getId());
        List<Address> members = view.getMembers().stream().map(this::ofMember).toList();
        return view instanceof MergeView merged
                ? new MergeView(
                        id,
                        members,
                        merged.getSubgroups().stream().map(this::translate).toList())
                : new View(id, members);
    }

    /** The address by which the application knows a member of the stack. */
    public Address ofMember(Address member) {
        return byMember.getOrDefault(member, member);
    }
}
