package io.trunkline.mux.internal.factory;

import io.trunkline.mux.internal.config.ActiveConfiguration;
import io.trunkline.mux.internal.config.StackDefinition;
import io.trunkline.mux.internal.runtime.Multiplexer;
import io.trunkline.mux.internal.runtime.ServiceChannel;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Optional;

/**
 * Restarts a stack, and takes the restart back if the new configuration does not start. A port in use or a wrong key
 * store passes the check of the file, and must not leave the stack's services down.
 */
final class StackRestart {
    private static final System.Logger LOG = System.getLogger(StackRestart.class.getName());

    private StackRestart() {}

    static void run(Multiplexer stack, ActiveConfiguration configuration) throws Exception {
        Optional<StackDefinition> before = configuration.runningDefinition(stack.name());
        List<ServiceChannel> connected =
                stack.services().stream().filter(ServiceChannel::isConnected).toList();
        stack.restart(failure -> {
            String problem = failure.getMessage()
                    + before.map(definition -> takeBack(definition, connected, configuration))
                            .orElse("");
            LOG.log(Level.ERROR, problem, failure);
            // Without its cause, whose classes a remote JMX client may lack.
            return new IOException(problem);
        });
    }

    private static String takeBack(
            StackDefinition before, List<ServiceChannel> services, ActiveConfiguration configuration) {
        configuration.prefer(before);
        try {
            for (ServiceChannel service : services) {
                if (!service.isClosed()) {
                    service.connect();
                }
            }
            return ". Its services are back on the configuration that they had";
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return ". The return to the configuration that it had was interrupted";
        } catch (Exception e) {
            return ". Its services are disconnected, because the configuration that it had fails too: "
                    + e.getMessage();
        } finally {
            configuration.stopPreferring(before);
        }
    }
}
