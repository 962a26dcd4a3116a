package io.trunkline.mux.internal.runtime.ordered;

import io.trunkline.mux.internal.runtime.serialization.DispatcherCalls;
import java.lang.reflect.Field;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import org.jgroups.Message;
import org.jgroups.blocks.RequestCorrelator;
import org.jgroups.blocks.RequestHandler;
import org.jgroups.blocks.Response;
import org.jspecify.annotations.Nullable;

/** Notes what a dispatcher's method throws. JGroups' correlator sends that to the caller, or drops it, and goes on. */
final class WatchedHandler implements RequestHandler {
    private final RequestHandler handler;
    private volatile @Nullable Throwable thrown;

    private volatile Predicate<Message> withholds = unused -> false;

    private WatchedHandler(RequestHandler handler) {
        this.handler = handler;
    }

    /** Puts one in front of the correlator's handler, for which JGroups has no getter, unless one is there. */
    static WatchedHandler of(RequestCorrelator correlator) throws ReflectiveOperationException {
        Field field = RequestCorrelator.class.getDeclaredField("request_handler");
        field.setAccessible(true);
        var present = (RequestHandler) field.get(correlator);
        WatchedHandler watched = present instanceof WatchedHandler already ? already : new WatchedHandler(present);
        correlator.setRequestHandler(watched);
        return watched;
    }

    void withholdAnswersIf(Predicate<Message> condition) {
        withholds = condition;
    }

    @Override
    public @Nullable Object handle(Message request) throws Exception {
        Object answer;
        try {
            answer = handler.handle(request);
        } catch (Exception | Error e) {
            note(request, e);
            throw e;
        }
        if (withholds.test(request)) {
            throw new IllegalStateException("this host is stopping, so its answer may be wrong; use another host's");
        }
        return answer;
    }

    @Override
    public void handle(Message request, Response response) throws Exception {
        try {
            handler.handle(request, response);
        } catch (Exception | Error e) {
            note(request, e);
            throw e;
        }
    }

    /** An exception is a method's answer if a caller waits for it. An error or a missing method is not, since other hosts may differ. */
    private void note(Message request, Throwable failure) {
        boolean isAnswer = DispatcherCalls.awaitsReply(request)
                && !(failure instanceof Error
                        || failure.getCause() instanceof Error
                        || failure instanceof NoSuchMethodException);
        if (request.getDest() == null && !isAnswer) {
            thrown = failure;
        }
    }

    /** Throws if the last multicast may not have had its effect. */
    void check() throws ExecutionException {
        Throwable failure = thrown;
        thrown = null;
        if (failure != null) {
            throw new ExecutionException(failure);
        }
    }
}
