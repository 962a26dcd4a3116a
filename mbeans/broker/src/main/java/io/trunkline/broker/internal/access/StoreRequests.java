package io.trunkline.broker.internal.access;

import io.trunkline.base.spi.jmx.AuditTrail;
import io.trunkline.broker.internal.placement.AllStores;
import io.trunkline.broker.spi.admin.SettingsText;
import io.trunkline.broker.spi.admin.StoreSpec;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import io.trunkline.security.spi.acl.AccessText;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.Optional;

/** Carries out what users ask of {@code $stores}. It blocks. Rights come first, so a refusal tells nothing of a store. */
record StoreRequests(AllStores stores, AccessDirectory directory, AccessPolicy policy) {
    private static final System.Logger LOG = System.getLogger(StoreRequests.class.getName());

    WriteOutcome carryOut(Caller caller, Message message) {
        try {
            var request = new StoreRequest(message);
            Optional<LinkError> refusal =
                    switch (request.operation) {
                        case CREATE -> create(caller, request);
                        case DELETE, PURGE -> remove(caller, request);
                        case GRANT, REVOKE -> changeList(caller, request);
                    };
            return WriteOutcome.acceptedUnless(refusal.orElse(null));
        } catch (IllegalArgumentException e) {
            return WriteOutcome.refused(LinkError.invalid(String.valueOf(e.getMessage())));
        } catch (IllegalStateException e) {
            String reason = String.valueOf(e.getMessage());
            return Answers.isUnknown(e)
                    ? new WriteOutcome(WriteOutcome.Kind.UNKNOWN, LinkError.internal(reason))
                    : WriteOutcome.refused(LinkError.notAllowed(reason));
        } catch (RuntimeException e) {
            LOG.log(Level.ERROR, "a request to " + AccessPolicy.STORES + " failed", e);
            return WriteOutcome.unknown("the request failed; see the node's log");
        }
    }

    private Optional<LinkError> create(Caller caller, StoreRequest request) {
        String name = request.required("name");
        String deadStore = request.text("deadStore");
        // A dead-letter queue would otherwise be a way to publish to it.
        Optional<LinkError> refusal = policy.refusal(caller, Right.MANAGE, name)
                .or(() -> deadStore.isBlank() || deadStore.strip().equals(SettingsText.NONE)
                        ? Optional.empty()
                        : policy.refusal(caller, Right.PUBLISH, deadStore.strip()));
        if (refusal.isEmpty()) {
            Kind kind = request.text("kind").isBlank() ? Kind.QUEUE : SettingsText.kind(request.text("kind"));
            StoreSpec spec = SettingsText.forCreate(kind, name, request.storeSettings());
            stores.create(kind, name, spec);
            record(caller, "created", spec.applyToDefaults(kind, name));
        }
        return refusal;
    }

    private Optional<LinkError> remove(Caller caller, StoreRequest request) {
        String name = request.required("name");
        boolean purge = request.operation == StoreRequest.Operation.PURGE;
        Optional<LinkError> refusal = policy.refusal(caller, purge ? Right.PURGE : Right.MANAGE, name);
        if (refusal.isPresent()) {
            return refusal;
        }
        StoreSettings store = stores.find(name).orElse(null);
        if (store == null) {
            return Optional.of(LinkError.notFound(
                    stores.whereElse(name).orElse("there is no channel or queue " + AccessText.quoted(name))));
        }
        if (purge) {
            long from = request.number("from", 1);
            long to = request.number("to", Long.MAX_VALUE);
            if (from > to) {
                throw new IllegalArgumentException("'from' is " + from + ", above 'to', " + to + "; swap them");
            }
            record(caller, "purged " + stores.admin(name).purge(name, from, to) + " events of", store);
        } else {
            stores.delete(store.kind(), name);
            record(caller, "deleted", store);
        }
        return Optional.empty();
    }

    private Optional<LinkError> changeList(Caller caller, StoreRequest request) {
        String name = AccessText.listName(request.required("name"));
        Optional<LinkError> refusal = policy.refusalToChangeList(caller, name);
        if (refusal.isPresent()) {
            return refusal;
        }
        String user = request.required("user");
        if (request.operation == StoreRequest.Operation.GRANT) {
            directory.grant(name, user, request.text("host"), request.required("rights"), caller.user());
        } else {
            String rights = request.text("rights");
            directory.revoke(name, user, request.text("host"), rights.isBlank() ? "all" : rights, caller.user());
        }
        AuditTrail.record(
                caller.user(),
                caller.host(),
                AccessPolicy.STORES,
                request.operation.name(),
                Map.of("name", name, "user", user, "host", request.text("host"), "rights", request.text("rights")));
        return Optional.empty();
    }

    private static void record(Caller caller, String deed, StoreSettings store) {
        AuditTrail.record(caller.user(), caller.host(), AccessPolicy.STORES, deed, Map.of("name", store.name()));
        LOG.log(
                Level.INFO,
                () -> "user '" + caller.user() + "' at " + caller.host() + " " + deed + " " + store.label());
    }
}
