package library;

import org.jgroups.conf.ClassConfigurator;
import org.jgroups.protocols.JDBC_PING2;

/** A discovery protocol that a node does not have, and that has JGroups ask for a JDBC connection. */
public class LibraryPing extends JDBC_PING2 {
    static {
        ClassConfigurator.addProtocol((short) 1901, LibraryPing.class);
    }
}
