use proptest::prelude::*;

use super::{hide, remember};

#[test]
fn a_literal_that_is_given_to_a_secret_name_is_hidden() {
    for written in [
        "export GITHUB_TOKEN=@",
        "PGPASSWORD='@' psql",
        "script = \"API_KEY=\\\"@\\\" run\"",
        "script = \"KEY=@\\nrun\"",
        "  admin_password = \"@\",",
        "  token = @",
        "  token = \"@",
        "aws_secret_access_key = @",
        "{\"apiKey\": \"@\", \"a\": 1}",
        "  \"SECRET_KEY_BASE\" : \"@\"",
        "db:\n  password: @\n",
        "echo \"${TOKEN:-@}\"",
        "TOKEN=\"$${1:-@}\"",
        "a = sensitive(\"@\")",
        "login --token @ --quiet",
        "login --client-secret=@",
        "curl -H \"Authorization: Basic @\" x",
        "curl -H 'X-Api-Key: @' x",
        "curl -u me:@ x",
        "mysql -u root -p@ shop",
        "script = \"cd; /usr/bin/mysqldump \\\n  -p'@'\"",
        "sshpass -p @ ssh -p 22 host",
        "docker login -u me -p \"@\" example.com",
        "url = \"https://hooks.slack.com/services/@\"",
        "redis-cli -a @ ping",
        "vault login @",
        "vault login -no-print \"@\" && vault status",
        "vault login -method=userpass username=me1234 password=@",
        "sudo cloudflared service install @",
        "echo 'coder:@' | sudo chpasswd",
        "echo -n @ | docker login --password-stdin",
        "echo @ | sudo -S true",
        "gh auth login --with-token <<< @",
        "openssl rsa -passin pass:@",
        "keytool -storepass @",
        "aws configure set aws_secret_access_key @",
        "npm config set //example.com/:_authToken '@'",
        "machine example.com login me password @",
        "psql -c \"CREATE USER a PASSWORD '@'\"",
        "CREATE USER a IDENTIFIED BY '@';",
        "https://example.com/a?ref=1&private_token=@&b=2",
    ] {
        assert_eq!(hide(&written.replace('@', "s3cr3t")), written.replace('@', "***"));
    }
}

#[test]
fn a_password_in_a_url_is_hidden_whatever_it_holds() {
    for password in ["a", "a?1", "a/b", "a@b", "a:b#c", "é'"] {
        let url = |password| format!("source = \"git::https://me:{password}@example.com/a.git\"");
        assert_eq!(hide(&url(password)), url("***"));
    }
    assert_eq!(hide("https://0123456789abcdef0123@example.com"), "https://***@example.com");
}

#[test]
fn keys_and_tokens_are_known_by_their_form() {
    assert_eq!(hide("login ghp_0123456789abcdefghij now"), "login *** now");
    let pem =
        |key| format!("-----BEGIN RSA PRIVATE KEY-----\n{key}\n-----END RSA PRIVATE KEY-----");
    assert_eq!(hide(&pem("MIIE+/a\nb==")), pem("***"));
}

#[test]
fn what_only_speaks_of_a_secret_is_shown() {
    for written in [
        "echo 'vault login failed'; vault login -method=oidc role=admin1; apt install python3",
        "export TOKEN=$(cat ~/token) PASSWORD=\"${var.password}\" KEY=~/.ssh/id TOKEN_FILE=a1b2c3",
        "token = coder_agent.main.token\npassword = try(var.a, null)\nsecret = string",
        "key = \"0_cpu_usage\"\nssh_key = \"none\"\nuse_token = true",
        "after = [var.on ? \"token\" : \"coder_script.b\"]",
        "https://example.com:8080/@me/a ssh://git@example.com https://me:${var.a}@example.com",
        "Token: refresh",
        "echo the token expires; coder_script.token coder_script.step1; password 123456789",
        "resource \"random_password\" \"db1234\" {\n  token_file a1b2c3\n}",
        "vault login -path=github",
        "grep \"API_KEY=\" ~/.bashrc",
        "cannot read the key: it is a folder; pass --var token=VALUE",
        "docker run -u 1000:1000 --password-stdin image",
        "mysql -p shop -p$PASS; mkdir -p a\nscript = \"mysql a\\nmkdir -pv a\"",
        "echo \"coder:$PASS\" | chpasswd; echo a | tee -a /etc/passwd; ORDER BY 'a'",
    ] {
        assert_eq!(hide(written), written);
    }
}

#[test]
fn a_known_value_is_hidden_anywhere_unless_it_is_a_plain_word() {
    let long = "Zz9".repeat(40) + "+/=";
    for value in ["Tr0ub4dor", "Tr0ub4dor&3x", "postgres", &long] {
        remember(value);
    }
    assert_eq!(hide("~/Tr0ub4dor&3/a, Tr0ub4dor&3x, postgres"), "~/***&3/a, ***, postgres");
    assert_eq!(hide(&format!("a {long} b")), "a *** b");
}

proptest! {
    #[test]
    fn any_text_can_be_searched(text in r#"(token|Key|--pass|Bearer|-u|-p|mysql |echo |\| chpasswd|://|\$\{|:-|[ =:@"'\\\né/a1])*"#) {
        prop_assert!(hide(&text).matches('a').count() <= text.matches('a').count());
    }
}
