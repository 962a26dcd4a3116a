package io.trunkline.amqp.internal.login;

import io.trunkline.amqp.internal.socket.ConnectionExecutor;
import io.trunkline.amqpengine.spi.frame.ProtocolViolation;
import io.trunkline.amqpengine.spi.frame.SaslServerExchange;
import io.trunkline.security.spi.Caller;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.engine.sasl.SaslOutcome;
import org.apache.qpid.protonj2.types.transport.AmqpError;

/**
 * Checks a client's password, and reads no frame meanwhile.
 *
 * <p>A wrong password gets the SASL code auth, and a login that the node is too busy to check gets sys-temp. An
 * authorisation identity must be empty or the user's own name.
 *
 * @param answered runs once the client has been told whether the password is right
 */
public record PasswordLogin(ClientIdentity client, boolean needsLogin, ConnectionExecutor executor, Runnable answered)
        implements SaslServerExchange.Login {
    @Override
    public void attempt(String name, String password, Consumer<SaslOutcome> outcome) {
        executor.suspendUntil(client.checkPassword(name, password), (user, failure) -> {
            if (user == null) {
                outcome.accept(SaslOutcome.SASL_TEMP);
                throw new ProtocolViolation(AmqpError.RESOURCE_LIMIT_EXCEEDED, "a login could not be checked now");
            }
            if (needsLogin && user.equals(Optional.of(Caller.ANONYMOUS))) {
                // Its cluster may be about to tell it of some.
                outcome.accept(SaslOutcome.SASL_TEMP);
                throw new ProtocolViolation(
                        AmqpError.UNAUTHORIZED_ACCESS, "this node knows no users; see 'trunkline user add'");
            }
            user.ifPresent(admitted -> client.loggedIn(admitted, name));
            outcome.accept(user.isPresent() ? SaslOutcome.SASL_OK : SaslOutcome.SASL_AUTH);
            answered.run();
        });
    }
}
