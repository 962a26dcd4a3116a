package io.trunkline.broker.internal.access;

import io.trunkline.broker.AccessMXBean;
import io.trunkline.broker.internal.placement.AllStores;
import io.trunkline.journal.spi.Journal;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import io.trunkline.security.spi.users.Authenticator;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A broker's users and rights: the rules that listeners ask, and the ways to change them. */
public final class Access implements AccessGuard.Rules, AutoCloseable {
    /** The system property that sets the work of new password hashes. */
    public static final String ITERATIONS = "trunkline.password.iterations";
    /** OWASP's advice for PBKDF2-HMAC-SHA256. */
    private static final String USUAL_ITERATIONS = "600000";

    private final AddressSpace addresses;
    private final AccessGuard guard;
    private final AccessLedger ledger;
    private final AccessDirectory directory;
    private final AccessPolicy policy;
    private final Authenticator logins;
    private final AccessMXBean managed;
    private @Nullable StoresAddress stores;

    private Access(Journal journal, AddressSpace addresses, NodeRuntime runtime) throws IOException {
        this.addresses = addresses;
        guard = runtime.guard();
        int iterations = iterations();
        ledger = new AccessLedger(journal, this::enforce);
        directory = new AccessDirectory(ledger);
        policy = new AccessPolicy(directory);
        logins = new Authenticator(directory, runtime.adminPassword(), iterations);
        managed = new ManagedAccess(directory, policy, logins, iterations);
    }

    /** Puts in force the rules of a journal that has just been opened, before any store has its address. */
    public static Access restore(Journal journal, AddressSpace addresses, NodeRuntime runtime) throws IOException {
        var access = new Access(journal, addresses, runtime);
        access.enforce();
        return access;
    }

    private static int iterations() {
        String text = System.getProperty(ITERATIONS, USUAL_ITERATIONS).strip();
        if (!text.matches("[1-9][0-9]{3,6}")) {
            throw new IllegalArgumentException(
                    ITERATIONS + " is '" + text + "', and must be a whole number from 1000 to 9999999");
        }
        return Integer.parseInt(text);
    }

    private void enforce() {
        guard.enforce(this);
    }

    /** Binds {@code $stores}. */
    public void open(AllStores catalog) {
        stores = new StoresAddress(new StoreRequests(catalog, directory, policy));
        addresses.bind(AccessPolicy.STORES, stores);
    }

    public AccessLedger ledger() {
        return ledger;
    }

    public AccessMXBean managed() {
        return managed;
    }

    @Override
    public CompletableFuture<Optional<String>> logIn(String name, String password, String host) {
        return logins.logIn(name, password, host);
    }

    @Override
    public boolean knows(String user) {
        return policy.knows(user);
    }

    @Override
    public Optional<LinkError> refusal(Caller caller, Right right, String address) {
        return policy.refusal(caller, right, address);
    }

    /** The rules stay in force, and can no longer be changed. */
    @Override
    public void close() {
        if (stores != null) {
            addresses.unbind(AccessPolicy.STORES);
            stores.close();
        }
        ledger.close();
    }
}
