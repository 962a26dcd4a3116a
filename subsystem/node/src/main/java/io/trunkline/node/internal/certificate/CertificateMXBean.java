package io.trunkline.node.internal.certificate;

import io.trunkline.mux.jmx.Description;
import java.util.List;

/** The certificate that a node shows. Only a node with TLS has this MBean. */
@Description("The node's TLS certificate")
public interface CertificateMXBean {
    String OBJECT_NAME = "trunkline:type=Certificate";

    @Description("Whom the certificate is for")
    String getSubject();

    @Description("The authority that issued it")
    String getIssuer();

    @Description("The addresses and host names that it is good for")
    List<String> getHosts();

    @Description("When it expires, in UTC")
    String getNotAfter();

    @Description("Whole days until it expires; negative afterwards")
    long getDaysLeft();
}
