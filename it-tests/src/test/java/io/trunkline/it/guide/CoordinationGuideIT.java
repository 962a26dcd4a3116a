package io.trunkline.it.guide;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.Trunkline;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Deploys the page's recipes on one voter, and looks at them as an operator does. */
@Tag("slow")
class CoordinationGuideIT {
    private static final String IMPORTS = """
            import io.trunkline.coordination.*;
            import io.trunkline.mux.*;
            import jakarta.inject.Inject;
            import java.io.*;
            import org.jgroups.*;
            """;

    /** What the page leaves out of the class around its first two recipes. */
    private static final String SHOP = """
            public class Shop implements ShopMBean, OrderedReceiver {
                static class Database {
                    String last = "";
                    void insert(long number, long token) { last = "invoice " + number + " with token " + token; }
                }
                final Database database = new Database();
                @Inject @Coordinated("invoices") ClusterMap addresses;
                %s
                %s
                public void create() { channel.setReceiver(this); }
                public void start() throws Exception { channel.connect(); }
                public void getState(OutputStream out) throws IOException { out.write(free); }
                public void setState(InputStream in) throws IOException { free = in.read(); }
                public String getInvoice() { return database.last; }
                public void hold() { addresses.put("ann", "here"); lock.lock(); }
                public void sendText() throws Exception { channel.send(new ObjectMessage(null, "no number")); }
            }
            """;

    @Test
    void theRecipesWorkAndTheCommandsShowThem(@TempDir Path temp) throws Exception {
        try (var shell = new GuideShell("docs/guide/coordination.md", temp)) {
            shell.run("trunkline run");
            deployRecipes(shell);

            assertThat(jolokia(shell, "exec/shop:service=Shop/reserve/60")).contains("\"value\":true");
            assertThat(jolokia(shell, "exec/shop:service=Shop/reserve/60")).contains("\"value\":false");
            jolokia(shell, "exec/shop:service=Shop/bill");
            assertThat(jolokia(shell, "read/shop:service=Shop/Invoice")).containsPattern("invoice 1 with token [1-9]");
            jolokia(shell, "exec/shop:service=Shop/hold");

            assertThat(shell.sh("trunkline lock list")).containsPattern("invoices +A +\\d+");
            eventually().untilAsserted(() -> assertThat(shell.sh("trunkline singleton list"))
                    .containsPattern("mailer +A +\\d+")
                    .containsPattern("reports +A +\\d+"));
            assertThat(shell.sh("trunkline state list"))
                    .containsPattern("seats +tcp +ordered +A")
                    .containsPattern("invoices +counter +A");
            assertThat(http(shell, "metrics")).contains("trunkline_singleton_active{singleton=\"reports\"} 1");
            onlyTheAdminMovesASingleton(shell);
            aReceiverThatThrowsIsReported(shell);

            shell.runRest();
            forgettingNeedsOneUnusedState(shell);
        }
    }

    private static void onlyTheAdminMovesASingleton(GuideShell shell) throws IOException {
        assertThat(shell.sh("""
                curl -su "monitor:$(cat trunkline-home/conf/monitor.password)" \\
                    http://127.0.0.1:8778/jolokia/exec/trunkline:type=Coordination/moveSingleton/reports/A
                tail -1 trunkline-home/log/audit.log
                """)).contains("may only read", "\"action\":\"moveSingleton\"", "\"outcome\":\"refused\"");
    }

    private static void aReceiverThatThrowsIsReported(GuideShell shell) throws IOException {
        jolokia(shell, "exec/shop:service=Shop/sendText");
        eventually()
                .untilAsserted(() -> assertThat(http(shell, "health")).contains("'seats' on stack 'tcp' has stopped"));
        assertThat(shell.sh("trunkline status")).containsPattern("seats +tcp +false .*ClassCastException");
    }

    private static void forgettingNeedsOneUnusedState(GuideShell shell) throws IOException {
        assertThat(shell.sh("! trunkline state forget invoices")).contains("--kind counter", "--kind map");
        shell.sh("""
                trunkline undeploy shop.sar
                trunkline state forget invoices --kind map
                """);
        assertThat(shell.sh("trunkline state list --json"))
                .contains("\"counter\"", "\"seats\"")
                .doesNotContain("\"map\"", "\"stock\"");
    }

    private static void deployRecipes(GuideShell shell) throws IOException {
        shell.write("ShopMBean.java", """
                public interface ShopMBean {
                    boolean reserve(int n) throws Exception;
                    void bill();
                    String getInvoice();
                    void hold();
                    void sendText() throws Exception;
                }
                """);
        shell.write(
                "Shop.java",
                IMPORTS + SHOP.formatted(shell.block("java", "sendAndWait"), shell.block("java", "FencedLock")));
        shell.write("ReportsMBean.java", "public interface ReportsMBean {}");
        shell.write("Reports.java", IMPORTS + shell.block("java", "class Reports"));
        shell.write("MailerMBean.java", "public interface MailerMBean {}");
        shell.write(
                "Mailer.java",
                "public class Mailer implements MailerMBean { public void start() {} public void stop() {} }");
        shell.write("META-INF/jboss-service.xml", """
                <server>
                  <mbean code="Shop" name="shop:service=Shop"/>
                  <mbean code="Reports" name="shop:service=Reports"/>
                  %s
                </server>
                """.formatted(shell.block("xml", "Mailer")));
        shell.sh("TRUNKLINE='" + Trunkline.INSTALLATION.directory() + "'");
        assertThat(shell.sh("""
                javac -cp "$(find "$TRUNKLINE/modules" -name '*.jar' | tr '\\n' :)" *.java
                jar cf shop.sar *.class META-INF
                trunkline deploy shop.sar
                """)).contains("STARTED");
    }

    private static String jolokia(GuideShell shell, String request) throws IOException {
        String answer = http(shell, "jolokia/" + request);
        assertThat(answer).contains("\"status\":200");
        return answer;
    }

    private static String http(GuideShell shell, String path) throws IOException {
        return shell.sh("curl -su \"admin:$(cat trunkline-home/conf/admin.password)\" http://127.0.0.1:8778/" + path);
    }
}
