package io.trunkline.node.internal.certificate;

import io.trunkline.mux.jmx.Description;
import java.util.List;

/** The certificate that a node presents. Only a node with TLS has this MBean. */
@Description("The node's TLS certificate")
public interface CertificateMXBean {
    String OBJECT_NAME = "trunkline:type=Certificate";

    @Description("The certificate's subject")
    String getSubject();

    @Description("The authority that issued the certificate")
    String getIssuer();

    @Description("The addresses and host names for which the certificate is valid")
    List<String> getHosts();

    @Description("When the certificate expires, in UTC")
    String getNotAfter();

    @Description(
            "Whole days until the certificate expires; negative afterwards. The node warns daily in the last 30 days")
    long getDaysLeft();
}
