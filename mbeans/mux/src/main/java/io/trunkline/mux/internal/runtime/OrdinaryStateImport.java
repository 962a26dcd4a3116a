package io.trunkline.mux.internal.runtime;

import io.trunkline.mux.internal.runtime.ordered.InitialState;
import io.trunkline.mux.internal.runtime.savedstate.SavedStateImport;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.jgroups.Address;
import org.jgroups.StateTransferException;
import org.jspecify.annotations.Nullable;

/** Lets an ordered service begin with the state that it had as an ordinary one, and keeps it from beginning without. */
final class OrdinaryStateImport implements InitialState {
    private final Supplier<ServiceConnection> connection;

    /** Of the state that this host has supplied. Another host's may have reached the log first. */
    private @Nullable CRC32C supplied;

    OrdinaryStateImport(Supplier<ServiceConnection> connection) {
        this.connection = connection;
    }

    @Override
    public void supply(OutputStream out) throws Exception {
        ServiceConnection current = connection.get();
        var files = new SavedStateImport(current.state.saver);
        List<Address> ordinary = new ArrayList<>();
        current.link.request(it -> ordinary.addAll(it.hostsThatTrackState()));
        String wayOut = "deploy the ordered service first on the node that stopped last, and then again here";
        if (!ordinary.isEmpty()) {
            throw new StateTransferException("the service still runs unordered on " + ordinary
                    + ", and would lose that state by beginning here; undeploy it on every node, " + wayOut);
        }
        if (files.isHandedOver()) {
            throw new StateTransferException("another node has the latest state from before the service was ordered; "
                    + wayOut + ". To begin without that state, run 'trunkline state forget " + current.id
                    + " --kind saved'");
        }
        files.load(it -> current.inbox.deliver(it.stream(), it.batch(), false));
        var checksum = new CRC32C();
        current.application.getState(new CheckedOutputStream(out, checksum));
        supplied = checksum;
    }

    @Override
    public void install(InputStream in) throws Exception {
        ServiceConnection current = connection.get();
        if (!current.state.saver.hasFiles()) {
            current.application.setState(in);
            return;
        }
        var checked = new CheckedInputStream(in, new CRC32C());
        current.application.setState(checked);
        checked.transferTo(OutputStream.nullOutputStream());
        try {
            new SavedStateImport(current.state.saver)
                    .setAside(supplied != null
                            && supplied.getValue() == checked.getChecksum().getValue());
        } catch (IOException e) {
            current.alarm("the state that was saved before the service was ordered cannot be set aside: " + e);
        }
    }
}
