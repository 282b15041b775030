#!/bin/sh
# Writes the lab's certificates into the current directory. Usage: make-certificates.sh PASSWORD
set -eu
password=$1

authority() { # FILE COMMON-NAME
  openssl req -x509 -newkey rsa:2048 -nodes -days 3650 -subj "/CN=$2" -keyout "$1.key" -out "$1.pem" \
    -addext keyUsage=critical,keyCertSign,cRLSign
  keytool -importcert -noprompt -alias "$1" -file "$1.pem" -keystore "$1.p12" -storetype PKCS12 -storepass "$password"
  keytool -importcert -noprompt -alias "$1" -file "$1.pem" -keystore "$1.jks" -storetype JKS -storepass "$password"
}

identity() { # FILE AUTHORITY COMMON-NAME ALTERNATIVE-NAMES DAYS
  openssl req -newkey rsa:2048 -nodes -subj "/CN=$3" -keyout "$1.key" -out "$1.csr" \
    -addext "subjectAltName=$4" -addext keyUsage=digitalSignature,keyEncipherment \
    -addext extendedKeyUsage=serverAuth,clientAuth
  openssl x509 -req -in "$1.csr" -copy_extensions copy -CA "$2.pem" -CAkey "$2.key" -days "$5" -out "$1.pem"
  openssl pkcs8 -topk8 -in "$1.key" -passout "pass:$password" -out "$1.encrypted.key"
  openssl pkcs12 -export -name "$1" -in "$1.pem" -inkey "$1.key" -certfile "$2.pem" -passout "pass:$password" -out "$1.p12"
  keytool -importkeystore -srckeystore "$1.p12" -srcstorepass "$password" \
    -destkeystore "$1.jks" -deststoretype JKS -deststorepass "$password"
}

loopback=DNS:localhost,IP:127.0.0.1,IP:::1
authority ca 'Kaftap lab CA'
authority unrelated-ca 'Unrelated CA'
identity broker ca localhost $loopback 3650
identity wrong-name-broker ca elsewhere.kaftap.test DNS:elsewhere.kaftap.test 3650
identity expired-broker ca localhost $loopback -1
identity client ca alice DNS:alice.kaftap.test 3650
identity unrelated-client unrelated-ca alice DNS:alice.kaftap.test 3650
