package io.trunkline.router.internal.mesh;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.address.StoreDirectory.Owner;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.peering.spi.directory.RouterPart.Mesh;
import io.trunkline.router.Router;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.core.CoreThread;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MeshMembershipTest {
    private static final Mesh WITH_B = new Mesh(Set.of("B"), true, Set.of(), List.of());

    @Test
    void aRouterThatIsFoundBeforeTheNetworkStartsHoldsUpTheFirstUseOfAName() {
        var router = new Router();
        router.create();
        try (var core = new CoreThread("A", router.runtime(), () -> {
            throw new AssertionError("no transaction is begun");
        })) {
            var membership = new MeshMembership("A", core, Optional::empty);
            membership.update(Mesh.NONE);
            assertThat(isAnswered(core, claim(core, "alone"))).isTrue();

            membership.update(WITH_B);
            CompletableFuture<?> claim = claim(core, "orders");
            assertThat(isAnswered(core, claim)).isFalse();

            membership.networkStarted(new Endpoint("127.0.0.1", 0));
            membership.update(WITH_B);
            assertThat(isAnswered(core, claim)).isFalse();

            membership.update(Mesh.NONE);
            assertThat(isAnswered(core, claim)).isTrue();
        } finally {
            router.destroy();
        }
    }

    private static CompletableFuture<?> claim(CoreThread core, String store) {
        var answer = new CompletableFuture<Optional<Owner>>();
        core.tell(
                CoreActions.Group.MANAGEMENT,
                tables -> tables.storeNames().claims().lookUp(List.of(store), true, answer));
        return answer;
    }

    /** The core answers claims after a batch of actions, so the second question comes after that. */
    private static boolean isAnswered(CoreThread core, CompletableFuture<?> claim) {
        core.ask(tables -> true);
        return core.ask(tables -> claim.isDone());
    }
}
