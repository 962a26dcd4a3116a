package io.trunkline.raft.internal.rpc;

import io.trunkline.raft.spi.Rpc;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.ratis.thirdparty.io.grpc.ServerMethodDefinition;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCalls;

/** Gathers the calls of one group that a node answers on Ratis's port. */
public final class PeerService {
    /** An {@link IllegalArgumentException} reaches the caller as such. */
    public interface Answerer<Q, A> {
        A answer(Q request) throws IOException;
    }

    private final String group;
    private final BooleanSupplier running;
    private final ServerServiceDefinition.Builder service;

    /** The port opens a moment before the replica is {@code running}. */
    public PeerService(String group, BooleanSupplier running) {
        this.group = group;
        this.running = running;
        service = ServerServiceDefinition.builder(Rpc.service(group));
    }

    public <Q, A> void add(Rpc<Q, A> rpc, Answerer<Q, A> answerer) {
        service.addMethod(rpc.in(group), ServerCalls.asyncUnaryCall((request, out) -> {
            try {
                if (!running.getAsBoolean()) {
                    throw new IOException("it is starting");
                }
                out.onNext(answerer.answer(request));
                out.onCompleted();
            } catch (IOException | IllegalArgumentException e) {
                out.onError((e instanceof IOException ? Status.FAILED_PRECONDITION : Status.INVALID_ARGUMENT)
                        .withDescription(e.getMessage())
                        .asException());
            }
        }));
    }

    public ServerServiceDefinition build(List<ServerMethodDefinition<?, ?>> further) {
        further.forEach(service::addMethod);
        return service.build();
    }
}
