package io.trunkline.router.internal.address;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.fuzz.Target;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.security.spi.Caller;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** An address with options, as a subscriber's and as a publisher's. Written out again, it must mean the same. */
public final class AddressTarget implements Target {
    private static final Caller CALLER = Caller.inProcess("a test");

    @Override
    public List<byte[]> seeds() {
        return Target.texts(
                "prices/tea?after=40&delta=true&conflate=FALSE&marker=true", "prices?keyed=true", "_topo/0/A/b?&");
    }

    @Override
    public boolean accepts(byte[] input, Path scratch) {
        String address = new String(input, UTF_8);
        return accepts(address, true) | accepts(address, false);
    }

    private static boolean accepts(String address, boolean subscriber) {
        Attach read;
        try {
            read = read(address, subscriber);
        } catch (IllegalArgumentException refused) {
            Target.check(refused.getMessage().contains("address"), "a refusal is our own: " + refused);
            return false;
        }
        Target.check(address.startsWith(read.address()) && !read.address().contains("?"), "options are taken off");
        Target.check(read.start().value() >= 0, "no position is negative");
        AddressSyntax.classOf(AddressSyntax.local(read.address()));
        Target.check(read.equals(read(written(read), subscriber)), "the round trip");
        return true;
    }

    private static Attach read(String address, boolean subscriber) {
        return AddressOptions.apply(Attach.to(address, Attach.Wants.ANY, CALLER), subscriber);
    }

    private static String written(Attach request) {
        List<String> options = new ArrayList<>();
        request.options().forEach(option -> options.add(option.name().toLowerCase(Locale.ROOT) + "=true"));
        if (request.start().kind() == StartPosition.Kind.AFTER_ID) {
            options.add("after=" + request.start().value());
        }
        return request.address() + (options.isEmpty() ? "" : "?" + String.join("&", options));
    }
}
