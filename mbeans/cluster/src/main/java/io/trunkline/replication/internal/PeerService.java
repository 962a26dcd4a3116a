package io.trunkline.replication.internal;

import io.trunkline.broker.internal.cluster.Frame;
import io.trunkline.broker.internal.cluster.Reign;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCallStreamObserver;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;

/** Answers other nodes on Ratis's port. */
final class PeerService {
    private interface Answerer<Q, A> {
        A answer(Replica replica, Q request) throws IOException;
    }

    private final String group;
    private final ServerServiceDefinition.Builder service;
    private final Supplier<Optional<Replica>> replica;

    private PeerService(String group, Supplier<Optional<Replica>> replica) {
        this.group = group;
        this.replica = replica;
        service = ServerServiceDefinition.builder(Rpc.service(group));
    }

    /** The port opens a moment before the replica is there. */
    static ServerServiceDefinition of(String group, Supplier<Optional<Replica>> replica) {
        var calls = new PeerService(group, replica);
        calls.add(Rpc.STANDING, (it, unused) -> it.standing());
        calls.add(Rpc.REPORT, (it, unused) -> it.probe().report());
        calls.add(Rpc.COPY, (it, unused) -> it.snapshots().prepare());
        calls.add(Rpc.CHUNK, (it, chunk) -> it.snapshots().read(chunk));
        calls.add(Rpc.CHANGE, (it, change) -> {
            it.voters().change(change);
            return Rpc.EMPTY;
        });
        calls.add(Rpc.HAND_OVER, (it, request) -> {
            it.voters().handOver(request.getSuccessor());
            return Rpc.EMPTY;
        });
        return calls.service
                .addMethod(Rpc.LINE.in(group), ServerCalls.asyncBidiStreamingCall(calls::accept))
                .build();
    }

    private <Q, A> void add(Rpc<Q, A> rpc, Answerer<Q, A> answerer) {
        service.addMethod(rpc.in(group), ServerCalls.asyncUnaryCall((request, out) -> {
            try {
                out.onNext(
                        answerer.answer(replica.get().orElseThrow(() -> new IOException("it is starting")), request));
                out.onCompleted();
            } catch (IOException | IllegalArgumentException e) {
                out.onError((e instanceof IOException ? Status.FAILED_PRECONDITION : Status.INVALID_ARGUMENT)
                        .withDescription(e.getMessage())
                        .asException());
            }
        }));
    }

    private StreamObserver<Frame> accept(StreamObserver<Frame> toGateway) {
        var stream = (ServerCallStreamObserver<Frame>) toGateway;
        // Without a handler, sending on a cancelled call throws.
        stream.setOnCancelHandler(() -> {});
        stream.setOnReadyThreshold(StreamLine.READY_BYTES);
        var line = new StreamLine();
        line.open(stream);
        Optional<Reign> reign = replica.get().flatMap(Replica::reign);
        if (reign.isEmpty()) {
            line.close();
        }
        return line.into(reign.map(it -> it.accept(line)).orElse(line), unused -> {});
    }
}
